package helm

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"hpa-doctor/internal/manifest/document"
)

// Switch returns the settings, as --set takes them, that stand between some values and an autoscaler.
// Of several autoscalers it takes the one that needs fewest. It returns "" if one is on, or the templates do not tell.
func (c *Chart) Switch(given Values) string {
	finder := &switchFinder{trees: map[string]*parse.Tree{}, steps: maxSwitchSteps}
	var templates []string
	for _, name := range slices.Sorted(maps.Keys(c.texts)) {
		if !strings.Contains("/"+name, "/templates/") {
			continue
		}
		tree := parse.New(name)
		tree.Mode = parse.SkipFuncCheck
		_, err := tree.Parse(string(c.texts[name]), "", "", finder.trees)
		if err == nil && !strings.HasPrefix(path.Base(name), "_") && path.Base(name) != "NOTES.txt" {
			templates = append(templates, name)
		}
	}
	scopes := map[string]templateScope{}
	for _, name := range templates {
		prefix := subchartPrefix.FindString(name)
		if _, known := scopes[prefix]; !known {
			scopes[prefix] = c.scopeOf(prefix, given)
		}
		finder.enter(name, scopes[prefix], rootContext)
	}
	if len(finder.found) == 0 {
		return ""
	}
	fewest := slices.MinFunc(finder.found, func(a, b []string) int { return len(a) - len(b) })
	return strings.Join(slices.Compact(fewest), ",")
}

// ValuesThatSwitchOn returns a file of the chart's, such as values-prod.yaml, that switches an autoscaler on, or "".
func (c *Chart) ValuesThatSwitchOn() string {
	for _, name := range slices.Sorted(maps.Keys(c.onDisk)) {
		if !otherValuesPath.MatchString(name) {
			continue
		}
		if values, _ := ReadValues(c.onDisk[name]); SwitchesAutoscalingOn(values) && c.Switch(values) == "" {
			return c.onDisk[name]
		}
	}
	return ""
}

var otherValuesPath = regexp.MustCompile(`^([^/]+values[^/]*|values[^/]+|(values|envs?|environments)/.*)\.ya?ml$`)

var subchartPrefix = regexp.MustCompile(`^(charts/[^/]+/)*`)

// scopeOf returns the scope in which the templates of the chart, or of a subchart, begin.
func (c *Chart) scopeOf(prefix string, given Values) templateScope {
	if prefix == "" {
		return templateScope{values: Merge(c.defaults(""), given)}
	}
	parentPrefix := prefix[:strings.LastIndex(strings.TrimSuffix(prefix, "/"), "/")-len("charts")]
	s, name := c.scopeOf(parentPrefix, given), c.metadata(prefix).Name
	key := name
	for _, needed := range c.metadata(parentPrefix).Dependencies {
		if needed.Name != name {
			continue
		}
		key = cmp.Or(needed.Alias, name)
		if needed.isOff(s.values) {
			s.off = append(slices.Clip(s.off), s.valuesPrefix+needed.switchPath()+"=true")
		}
		break
	}
	s.values = Merge(c.defaults(prefix), document.Get[Values](s.values, key))
	s.valuesPrefix += key + "."
	return s
}

// maxSwitchSteps ends the search in templates that include each other over and over.
const maxSwitchSteps = 200_000

// switchFinder follows a chart's templates to its autoscalers, and notes the conditions on the way that are false.
type switchFinder struct {
	trees map[string]*parse.Tree
	steps int
	found [][]string
}

// templateScope is what is known at one place in a template. A reference is a path such as $.Values.a, or "".
type templateScope struct {
	values       Values
	valuesPrefix string // where a subchart's values are among those of the release
	dot          string
	variables    map[string]string
	off          []string // the settings that it would take to get here
	depth        int
}

const rootContext = "$"

func (f *switchFinder) enter(name string, s templateScope, dot string) {
	if tree := f.trees[name]; tree != nil && s.depth < maxDepth {
		s.dot, s.variables = dot, map[string]string{"$": dot}
		s.depth++
		f.walk(tree.Root, s)
	}
}

func (f *switchFinder) walk(list *parse.ListNode, s templateScope) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		if f.steps--; f.steps < 0 {
			return
		}
		switch node := node.(type) {
		case *parse.TextNode:
			if document.DefinesAutoscaler(node.Text) {
				f.found = append(f.found, s.off)
			}
		case *parse.ActionNode:
			f.act(node.Pipe, s)
		case *parse.TemplateNode:
			f.enter(node.Name, s, rootContext)
		case *parse.IfNode:
			f.branch(&node.BranchNode, s, s.dot, "=true")
		case *parse.WithNode:
			f.branch(&node.BranchNode, s, s.reference(node.Pipe), "=...")
		case *parse.RangeNode:
			f.branch(&node.BranchNode, s, "", "=...")
		}
	}
}

func (f *switchFinder) branch(node *parse.BranchNode, s templateScope, dot, setting string) {
	inside := s
	inside.dot, inside.off = dot, slices.Clip(s.off)
	for _, name := range s.falseValues(node.Pipe) {
		inside.off = append(inside.off, s.valuesPrefix+name+setting)
	}
	f.walk(node.List, inside)
	f.walk(node.ElseList, s)
}

// act follows an assignment or an include.
func (f *switchFinder) act(pipe *parse.PipeNode, s templateScope) {
	if len(pipe.Decl) == 1 {
		s.variables[pipe.Decl[0].Ident[0]] = s.reference(pipe)
	}
	arguments := pipe.Cmds[0].Args
	if len(arguments) == 3 && arguments[0].String() == "include" {
		if name, isText := arguments[1].(*parse.StringNode); isText {
			f.enter(name.Text, s, cmp.Or(s.reference(arguments[2]), rootContext))
		}
	}
}

func (s templateScope) reference(node parse.Node) string {
	extend := func(start string, fields []string) string {
		if start == "" {
			return ""
		}
		return strings.Join(append([]string{start}, fields...), ".")
	}
	switch node := node.(type) {
	case *parse.PipeNode:
		if arguments := node.Cmds[0].Args; len(arguments) == 1 {
			return s.reference(arguments[0])
		}
	case *parse.DotNode:
		return s.dot
	case *parse.FieldNode:
		return extend(s.dot, node.Ident)
	case *parse.VariableNode:
		return extend(s.variables[node.Ident[0]], node.Ident[1:])
	case *parse.ChainNode:
		return extend(s.reference(node.Node), node.Field)
	}
	return ""
}

// falseValues returns the values that keep a condition from holding.
func (s templateScope) falseValues(condition parse.Node) (names []string) {
	if name, isValue := strings.CutPrefix(s.reference(condition), rootContext+".Values."); isValue {
		if on, _ := template.IsTrue(document.At(s.values, name)); on {
			return nil
		}
		return []string{name}
	}
	pipe, isPipe := condition.(*parse.PipeNode)
	if !isPipe {
		return nil
	}
	function, arguments := pipe.Cmds[0].Args[0].String(), pipe.Cmds[0].Args[1:]
	for i, argument := range arguments {
		switch off := s.falseValues(argument); {
		case function == "or" && len(off) == 0:
			return nil
		case function == "and", function == "or" && i == 0:
			names = append(names, off...)
		case function == "eq" && len(arguments) == 2 && strings.Trim(arguments[1-i].String(), `"`) == "true":
			names = append(names, off...)
		}
	}
	return names
}
