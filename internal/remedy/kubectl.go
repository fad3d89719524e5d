package remedy

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"hpa-doctor/internal/safetext"
)

// Command is the arguments of one kubectl command. Objects are written as
// kind/name, so that no name can be taken for a flag.
type Command []string

// Kubectl returns a command in the HPA's namespace.
func (p *Planner) Kubectl(args ...string) Command {
	return append(Command(args), "-n", p.HPA.Namespace)
}

// Object is a JSON object in a patch.
type Object = map[string]any

// Patch returns a kubectl patch, of type merge, strategic or json.
func (p *Planner) Patch(resource, patchType string, body any) Command {
	text, err := json.Marshal(body)
	if err != nil {
		panic(err) // patches hold only strings and numbers
	}
	return p.Kubectl("patch", resource, "--type="+patchType, "-p", string(text))
}

// TargetType is the target's resource.group. A reference may hold any text as its kind, and no dash may lead it.
func (p *Planner) TargetType() string {
	name := p.Target.Kind.Qualified()
	if p.Target.Kind.Resource == "" {
		name = strings.TrimSuffix(strings.ToLower(p.HPA.Target.Kind)+"."+p.HPA.Target.Group, ".")
	}
	return strings.TrimLeft(name, "-")
}

// TargetResource is the target as kubectl names it.
func (p *Planner) TargetResource() string { return p.TargetType() + "/" + p.HPA.Target.Name }

// ScalerResource is the ScaledObject as kubectl names it.
func (p *Planner) ScalerResource() string { return "scaledobject/" + p.Scaler.Name }

// ScaleTo returns the command that sets the target's replica count. Scale minds its owners.
func (p *Planner) ScaleTo(replicas int32) Command {
	return p.Kubectl("scale", p.TargetResource(), fmt.Sprintf("--replicas=%d", replicas))
}

// Line writes the command for a POSIX shell. Among the flags may be a KUBECONFIG, since no flag takes several files.
func (k Command) Line(flags []string) string {
	words := []string{"kubectl"}
	for _, arg := range k {
		words = append(words, safetext.ShellWord(arg))
	}
	for _, flag := range flags {
		if files, isVariable := strings.CutPrefix(flag, "KUBECONFIG="); isVariable {
			words = slices.Insert(words, 0, "KUBECONFIG="+safetext.ShellWord(files))
		} else {
			words = append(words, safetext.ShellWord(flag))
		}
	}
	return strings.Join(words, " ")
}

// Mention writes a command that advice names as a way to look further.
func (p *Planner) Mention(k Command) string { return "`" + k.Line(p.KubectlFlags) + "`" }
