package remedy

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Command is the arguments of one kubectl command. Objects are written as
// kind/name, so that no name can be taken for a flag.
type Command []string

func (p *Planner) Kubectl(args ...string) Command {
	return append(Command(args), "-n", p.HPA.Namespace)
}

// Object is a JSON object in a patch.
type Object = map[string]any

func (p *Planner) Patch(resource, patchType string, body any) Command {
	text, err := json.Marshal(body)
	if err != nil {
		panic(err) // patches hold only strings and numbers
	}
	return p.Kubectl("patch", resource, "--type="+patchType, "-p", string(text))
}

// TargetType is the target's resource.group.
func (p *Planner) TargetType() string {
	if p.Target.Kind.Resource == "" {
		return strings.TrimSuffix(strings.ToLower(p.HPA.Target.Kind)+"."+p.HPA.Target.Group, ".")
	}
	return p.Target.Kind.Qualified()
}

// TargetResource is the target as kubectl names it.
func (p *Planner) TargetResource() string { return p.TargetType() + "/" + p.HPA.Target.Name }

// ScalerResource is the ScaledObject as kubectl names it.
func (p *Planner) ScalerResource() string { return "scaledobject/" + p.Scaler.Name }

func (p *Planner) ScaleTo(replicas int32) Command {
	return p.Kubectl("scale", p.TargetResource(), fmt.Sprintf("--replicas=%d", replicas))
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_./:,@-][A-Za-z0-9_./:,@=-]*$`)

// shellWord quotes a word for a POSIX shell, so that it stays text.
func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Line writes the command for a POSIX shell. Among the flags may be a KUBECONFIG, since no flag takes several files.
func (k Command) Line(flags []string) string {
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

// Mention writes a command that advice names as a way to look further.
func (p *Planner) Mention(k Command) string { return "`" + k.Line(p.KubectlFlags) + "`" }
