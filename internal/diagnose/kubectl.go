package diagnose

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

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

// targetType is the target's resource.group.
func (v *facts) targetType() string {
	if v.Target.Kind.Resource == "" {
		return strings.TrimSuffix(strings.ToLower(v.HPA.Target.Kind)+"."+v.HPA.Target.Group, ".")
	}
	return v.Target.Kind.Qualified()
}

// targetResource is the target as kubectl names it.
func (v *facts) targetResource() string { return v.targetType() + "/" + v.HPA.Target.Name }

// scalerResource is the ScaledObject as kubectl names it.
func (v *facts) scalerResource() string { return "scaledobject/" + v.Scaler.Name }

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
