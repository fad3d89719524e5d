package diagnose

import (
	"regexp"
	"strings"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"hpa-doctor/internal/explain"
	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/snapshot"
	"hpa-doctor/internal/trend"
)

type service = *fixture.Service

const (
	able    = autoscalingv2.AbleToScale
	active  = autoscalingv2.ScalingActive
	limited = autoscalingv2.ScalingLimited

	cpuFailure      = "FailedGetResourceMetric"
	externalFailure = "FailedGetExternalMetric"
	noSamples       = "failed to get cpu utilization: unable to get metrics for resource cpu: " +
		"no metrics returned from resource metrics API"
	queueFails = "unable to get external metric shop/queue/nil: "
)

// row changes a healthy service, and says what must be found.
type row struct {
	name  string
	given func(s service)
	// want is such as "MissingRequests/critical app", with "; " between findings.
	want string
	// says holds text that the messages and fixes must contain, or with a leading ! must not.
	says []string
}

const contextFlag = "--context=prod"

// printedCommand matches a command that advice mentions, or one of those that end a fix.
var printedCommand = regexp.MustCompile("`kubectl [^`]*`|(\n|&& )kubectl [^&]*")

func examine(s service) Diagnosis {
	evidence := s.Cluster().Evidence(s.Key())
	evidence.Now = s.Now
	return Diagnose(evidence, having(trend.Trends{}), []string{contextFlag})
}

// having stands for a watch that has shown these trends.
func having(trends trend.Trends) func(*explain.View) trend.Trends {
	return func(*explain.View) trend.Trends { return trends }
}

func table(t *testing.T, rows []row) {
	t.Helper()
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			s := fixture.New(fixture.Namespace, "web")
			r.given(s)
			d := examine(s)
			var got []string
			text := strings.Join(d.Panics, "\n")
			for _, f := range d.Candidates {
				got, text = append(got, string(f.Reason)+"/"+string(f.Severity)+" "+f.Culprit), text+f.Message+" "+f.Fix+"\n"
				if f.Message == "" || f.Advice() == "" {
					t.Errorf("%s lacks a message or advice", f.Reason)
				}
				for _, command := range printedCommand.FindAllString(f.Fix, -1) {
					if !strings.Contains(command, contextFlag) {
						t.Errorf("%s may reach another cluster: %s", f.Reason, command)
					}
				}
			}
			if strings.Join(got, "; ") != r.want {
				t.Errorf("found %q, want %q\n%s", strings.Join(got, "; "), r.want, text)
			}
			for _, words := range r.says {
				if words, unwanted := strings.CutPrefix(words, "!"); strings.Contains(text, words) == unwanted {
					t.Errorf("saying %q should be %v:\n%s", words, !unwanted, text)
				}
			}
		})
	}
}

// targetsWidget points the HPA at a custom resource whose scale has just been read.
func targetsWidget(s service, outcome snapshot.ScaleOutcome, scale snapshot.Scale) {
	s.HPA.Spec.ScaleTargetRef.APIVersion, s.HPA.Spec.ScaleTargetRef.Kind = "example.com/v1", "Widget"
	s.Scale = &snapshot.ScaleRead{
		Namespace: fixture.Namespace, Target: snapshot.Ref{Group: "example.com", Kind: "Widget", Name: "web"},
		At: s.Now.Add(time.Second), Outcome: outcome, Scale: scale,
	}
}

func ownedByKEDA(s service, scaledObject string) {
	fixture.Decode(&s.HPA.OwnerReferences, `[{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, name: worker, controller: true}]`)
	s.Add(`{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, ` + scaledObject + `}`)
	s.Adapter = snapshot.Key{Namespace: "keda", Name: "keda-metrics-apiserver"}
	s.Metrics(fixture.QueueTarget)
	s.Syncs("5")
}

// grows has the HPA raise the count and sync once more. No pods follow by themselves.
func grows(s service, to int32) {
	s.Rescales(to, "50")
	s.Syncs("50")
}

func parks(s service) {
	s.Deployment.Spec.Replicas, s.Pods = new(int32(0)), nil
	s.Syncs()
	s.Condition(active, false, explain.ScalingDisabled, "scaling is disabled since the replica count of the target is zero")
}

func TestIgnoreAnnotation(t *testing.T) {
	bare := func(s service) { s.PodSpec(`containers: [{name: app}]`) }
	table(t, []row{
		{"on the HPA", func(s service) {
			bare(s)
			s.HPA.Annotations = map[string]string{snapshot.IgnoreAnnotation: "MaxedOut, missingrequests"}
		}, "MissingRequests/info app", nil},
		{"on the namespace", func(s service) {
			bare(s)
			s.Add(`{apiVersion: v1, kind: Namespace, metadata: {name: shop, annotations: {hpa-doctor/ignore: MissingRequests}}}`)
		}, "MissingRequests/info app", nil},
		{"for another reason", func(s service) {
			bare(s)
			s.HPA.Annotations = map[string]string{snapshot.IgnoreAnnotation: "MaxedOut"}
		}, "MissingRequests/critical app", nil},
	})
}

func TestAPanickingCheckCostsOnlyItself(t *testing.T) {
	all := checks
	t.Cleanup(func() { checks = all })
	checks = append([]check{func(*facts) []finding { panic("boom") }}, all...)
	table(t, []row{{"the rest go on", func(s service) { s.HPA.Spec.MinReplicas, s.HPA.Spec.MaxReplicas = new(int32(2)), 2 },
		"FixedReplicas/info web; DiagnosisFailed/info hpa-doctor", []string{"boom"}}})
}

func TestAPanickingTrendSkipsNoCheck(t *testing.T) {
	s := fixture.New(fixture.Namespace, "web")
	s.PodSpec(`containers: [{name: app}]`)
	d := Diagnose(s.Cluster().Evidence(s.Key()), func(*explain.View) trend.Trends { panic("boom") }, nil)
	if len(d.Candidates) != 2 || d.Candidates[0].Reason != reason.MissingRequests || len(d.Panics) != 1 {
		t.Errorf("found %+v, with the panics %q", d.Candidates, d.Panics)
	}
}

func TestNearest(t *testing.T) {
	for _, c := range []struct{ name, candidates, want string }{
		{"wbe", "web worker", "web"},
		{"web", "web-v2 worker", "web-v2"},
		{"web", "shop-web db", "shop-web"},
		{"web", "web-v2 web-v3", ""},
		{"web", "db api", ""},
		{"a", "b", ""},
	} {
		if got, ok := nearest(c.name, strings.Fields(c.candidates)); ok != (c.want != "") || ok && got != c.want {
			t.Errorf("nearest(%q, %q) = %q, %v", c.name, c.candidates, got, ok)
		}
	}
}

func TestOnlyASlipOfTheKeysIsASlip(t *testing.T) {
	for pair, want := range map[string]bool{
		"wbe web": true, "chekout checkout": true, "paymnets-api payments-api": true,
		"api-v1 api-v2": false, "shard-a shard-b": false, "web web2": false, "web-eu web-us": false,
		"orders orders-db": false, "cart chat": false,
	} {
		if names := strings.Fields(pair); isSlip(names[0], names[1]) != want {
			t.Errorf("isSlip(%s) should be %v", pair, want)
		}
	}
}
