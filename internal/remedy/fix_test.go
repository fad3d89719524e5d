package remedy

import (
	"fmt"
	"strings"
	"testing"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/fixture"
)

type service = *fixture.Service

const noCommand = "!$ kubectl"

// row changes a healthy service, and says what its fix must be like.
type row struct {
	name  string
	given func(s service)
	// says holds text that the fix must contain, or with a leading ! must not. Each command follows a "$ ".
	says []string
}

func plannerFor(s service) *Planner {
	evidence := s.Cluster().Evidence(s.Key())
	evidence.Now = s.Now
	view := explain.Read(evidence)
	view.Decide()
	return &Planner{View: view}
}

func table(t *testing.T, plan func(*Planner) Fix, rows []row) {
	t.Helper()
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			s := fixture.New(fixture.Namespace, "web")
			r.given(s)
			fix := plan(plannerFor(s))
			text := fix.Advice + " " + fix.Lasting
			for _, command := range fix.Commands {
				text += "\n$ " + command.Line(nil)
			}
			for _, words := range r.says {
				if words, unwanted := strings.CutPrefix(words, "!"); strings.Contains(text, words) == unwanted {
					t.Errorf("saying %q should be %v:\n%s", words, !unwanted, text)
				}
			}
		})
	}
}

func ownedBy(apiVersion, kind string) string {
	return fmt.Sprintf(`ownerReferences: [{apiVersion: %s, kind: %s, name: x, controller: true}]`, apiVersion, kind)
}

// writtenBy is an entry of managedFields.
func writtenBy(manager, operation, fields string) string {
	return fmt.Sprintf(`{manager: %s, operation: %s, fieldsV1: {%s}}`, manager, operation, fields)
}

// underScaler hands the HPA to a ScaledObject named worker.
func underScaler(s service, metadata, spec string) {
	fixture.Decode(&s.HPA.OwnerReferences, `[{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, name: worker, controller: true}]`)
	s.Add(`{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: worker, ` + metadata + `},
		spec: {scaleTargetRef: {name: web}, triggers: [{type: rabbitmq}], ` + spec + `}}`)
}

func addQuota(s service, metadata, hard, used string) {
	s.Add(fmt.Sprintf(`{apiVersion: v1, kind: ResourceQuota, metadata: {%s}, spec: {hard: {%s}}, status: {used: {%s}}}`,
		metadata, hard, used))
}
