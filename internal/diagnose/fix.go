package diagnose

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"hpa-doctor/internal/snapshot"
)

// fix is advice that stands on its own, and the commands that carry it out, if any can.
type fix struct {
	advice string
	// lasting says where the change belongs when a tool would undo it.
	lasting  string
	commands []kubectl
}

func advise(format string, args ...any) fix { return fix{advice: fmt.Sprintf(format, args...)} }

func (f fix) run(commands ...kubectl) fix {
	f.commands = append(slices.Clip(f.commands), commands...)
	return f
}

// deliveredBy adds where the lasting change belongs.
func (f fix) deliveredBy(d *snapshot.Delivery, object string) fix {
	if d == nil {
		return f
	}
	unit, place := "", "in Git, or the next sync undoes it"
	if d.Unit != "" {
		unit = " (" + d.Unit + ")"
	}
	if d.Tool == snapshot.Helm {
		place = "in the chart or its values, or the next upgrade undoes it"
	}
	f.lasting = fmt.Sprintf("%s manages %s%s: make the lasting change %s.", d.Tool, object, unit, place)
	return f
}

// onHPA is a fix that changes the HPA. KEDA would undo any command at once, so there is none then.
func (v *facts) onHPA(f fix, commands ...kubectl) fix { return onHPA(v.HPA, v.Scaler, f, commands...) }

func onHPA(hpa *snapshot.HPA, scaler *snapshot.ScaledObject, f fix, commands ...kubectl) fix {
	if !hpa.OwnedByKEDA() {
		return f.run(commands...).deliveredBy(hpa.Delivery, "HPA "+hpa.Name)
	}
	if scaler != nil {
		f = f.deliveredBy(scaler.Delivery, "the ScaledObject")
	}
	f.lasting = strings.TrimSpace(fmt.Sprintf("KEDA owns HPA %s and undoes edits to it: make the change in ScaledObject %s. %s", hpa.Name, hpa.Owner.Name, f.lasting))
	return f
}

// onTarget is a fix that changes the target.
func (v *facts) onTarget(f fix, commands ...kubectl) fix {
	f = f.run(commands...)
	switch w := v.Target.Workload; {
	case w == nil:
	case w.Owner != snapshot.Ref{}:
		f.lasting = fmt.Sprintf("%s owns %s: make the lasting change there.", w.Owner, w.Ref)
	default:
		f = f.deliveredBy(w.Delivery, w.String())
	}
	return f
}

// kubectl is the arguments of one kubectl command. Objects are written as
// kind/name, so that no name can be taken for a flag.
type kubectl []string

func (v *facts) kubectl(args ...string) kubectl {
	return append(kubectl(args), "-n", v.HPA.Namespace)
}

// object is a JSON object in a patch.
type object = map[string]any

func (v *facts) patch(resource, patchType string, body any) kubectl {
	text, err := json.Marshal(body)
	if err != nil {
		panic(err) // patches hold only strings and numbers
	}
	return v.kubectl("patch", resource, "--type="+patchType, "-p", string(text))
}

func (v *facts) patchHPASpec(spec object) kubectl {
	return v.patch("hpa/"+v.HPA.Name, "merge", object{"spec": spec})
}

// patchMetric replaces one field below spec.metrics[i].resource or .containerResource.
func (v *facts) patchMetric(m *metric, field string, value any) kubectl {
	source := "resource"
	if m.Type == snapshot.ContainerMetric {
		source = "containerResource"
	}
	path := fmt.Sprintf("/spec/metrics/%d/%s/%s", m.index, source, field)
	return v.patch("hpa/"+v.HPA.Name, "json", []object{{"op": "replace", "path": path, "value": value}})
}

// targetResource is the target as kubectl names it.
func (v *facts) targetResource() string {
	if v.Target.Kind.Resource == "" {
		return strings.TrimSuffix(strings.ToLower(v.HPA.Target.Kind)+"."+v.HPA.Target.Group, ".") + "/" + v.HPA.Target.Name
	}
	return v.Target.Kind.Qualified() + "/" + v.HPA.Target.Name
}

func (v *facts) scaleTo(replicas int32) kubectl {
	return v.kubectl("scale", v.targetResource(), fmt.Sprintf("--replicas=%d", replicas))
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_./:,@-][A-Za-z0-9_./:,@=-]*$`)

// shellWord quotes a word for a POSIX shell, so that it stays text.
func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// line writes the command for a POSIX shell. Among the flags may be a KUBECONFIG, since no flag takes several files.
func (k kubectl) line(flags []string) string {
	words := []string{"kubectl"}
	for _, arg := range k {
		words = append(words, shellWord(arg))
	}
	for _, flag := range flags {
		if files, isVariable := strings.CutPrefix(flag, "KUBECONFIG="); isVariable {
			words = slices.Insert(words, 0, "KUBECONFIG="+shellWord(files))
		} else {
			words = append(words, shellWord(flag))
		}
	}
	return strings.Join(words, " ")
}

// mention writes a command that advice names as a way to look further.
func (v *facts) mention(k kubectl) string { return "`" + k.line(v.kubectlFlags) + "`" }

// maxField is the field in which the user sets the maximum.
func (v *facts) maxField() string {
	if v.HPA.OwnedByKEDA() {
		return "maxReplicaCount"
	}
	return "maxReplicas"
}

// setMax is a fix that changes the maximum, wherever that is set.
func (v *facts) setMax(f fix, replicas int32) fix {
	return v.onHPA(f, v.patchHPASpec(object{"maxReplicas": replicas}))
}

// setBehavior is a fix that merges fields into behavior, wherever that is set.
func (v *facts) setBehavior(f fix, behavior object) fix {
	return v.onHPA(f, v.patchHPASpec(object{"behavior": behavior}))
}
