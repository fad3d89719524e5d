package main

import (
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/alecthomas/kingpin/v2"

	"hpa-doctor/internal/selection"
)

// example is a command line, less the program's name, and what it is for.
type example struct{ args, purpose string }

// examples is by command. Those under "" open the program's own help.
var examples = map[string][]example{
	"": {
		{"check -A", "which HPAs are broken, and the fixes"},
		{"check deploy/web -n shop", "why it runs this many pods"},
		{"check -f .", "manifests and charts, before they ship"},
		{"tune -A", "better settings, from last week's load"},
		{"serve --demo", "the status page, with no cluster"},
		{"serve", "the Prometheus exporter, on :19472"},
	},
	"check": {
		{"check -A", "every HPA in the cluster"},
		{"check deploy/web -n shop", "why it runs this many pods"},
		{"check web --observe 1m", "does something reset it?"},
		{"check -f . --exclude examples", "a repository"},
		{"check -f chart --values prod.yaml", "a Helm chart"},
	},
	"tune": {
		{"tune --demo", "a made-up week, with no cluster"},
		{"tune -A", "which HPAs waste, or ran short"},
		{"tune web -n shop", "one HPA's advice, and its patch"},
		{"tune web --target 70 --min 2", "what these would have done"},
	},
	"serve": {
		{"serve --demo", "the status page, with no cluster"},
		{"serve --namespaces=shop,ads", "needs only Roles in these two"},
		{"serve --label-allowlist=team", "to route alerts by team"},
	},
}

// rareFlags are left to --help-long, as kubectl's connection flags are.
var rareFlags = []string{"help", "version", "log.level", "log.format", "probe-interval"}

const helpTemplate = `{{with .Context.SelectedCommand -}}
usage: {{$.App.Name}} {{.FullCommand}} [<flags>]{{if .Args}} [NAME…]{{end}}

{{.Help | Wrap 0}}
Examples:
{{Examples .FullCommand}}
{{if .Args -}}
Arguments:
{{.Args | ArgsToTwoColumns | FormatTwoColumns}}
{{end -}}
Flags:
{{Common .Flags $.App.Flags | FlagsToTwoColumns | FormatTwoColumns}}
--help-long also lists {{if .Args}}kubectl's connection flags, such as --as, and {{end}}the log's flags.
{{else -}}
usage: {{.App.Name}} [<command>] [<flags>]

{{.App.Help | Wrap 0}}
Examples:
{{Examples ""}}
Commands:
{{Commands .App.Commands | FormatTwoColumns}}
For a command's flags:  {{.App.Name}} COMMAND --help
For the version:        {{.App.Name}} --version
For tab completion:     source <(hpa-doctor --completion-script-bash)
{{end}}`

// useShortHelp makes --help lead with examples, and leave out the flags that few need.
func useShortHelp(app *kingpin.Application, g *globals) {
	isRare := func(flag *kingpin.FlagModel) bool {
		return slices.Contains(rareFlags, flag.Name) || g.cluster.Flags.Lookup(flag.Name) != nil
	}
	app.UsageTemplate(helpTemplate).UsageFuncs(template.FuncMap{
		"Examples": func(command string) string { return exampleLines(app.Name, command) },
		"Commands": commandRows,
		"Common": func(own, global []*kingpin.FlagModel) []*kingpin.FlagModel {
			return slices.DeleteFunc(slices.Concat(own, global), isRare)
		},
	})
}

// exampleLines can be pasted whole, since each purpose is a comment.
func exampleLines(program, command string) string {
	width := 0
	for _, e := range examples[command] {
		width = max(width, len(e.args))
	}
	var lines strings.Builder
	for _, e := range examples[command] {
		fmt.Fprintf(&lines, "  %s %-*s  # %s\n", program, width, e.args, e.purpose)
	}
	return lines.String()
}

// commandRows gives each command the first sentence of its help.
func commandRows(commands []*kingpin.CmdModel) [][2]string {
	var rows [][2]string
	for _, command := range commands {
		if command.Name == "help" {
			continue
		}
		summary, _, _ := strings.Cut(command.Help, ". ")
		summary = strings.TrimSuffix(summary, ".") + "."
		if command.Default {
			summary += " This is the default."
		}
		rows = append(rows, [2]string{command.Name, summary})
	}
	return rows
}

// adviceFor says what to try after arguments that do not parse.
func adviceFor(app *kingpin.Application, args []string) string {
	var commands []string
	for _, command := range app.Model().Commands {
		commands = append(commands, command.Name)
	}
	if i := slices.IndexFunc(args, func(arg string) bool { return slices.Contains(commands, arg) }); i >= 0 {
		return "see " + app.Name + " " + args[i] + " --help"
	}
	if len(args) > 0 && app.Name != pluginName { // the plugin's arguments are check's already
		if near := selection.Nearest(args[0], commands); len(near) > 0 {
			return "did you mean " + app.Name + " " + near[0] + "?"
		}
		if strings.HasPrefix(args[0], "-") && !parses(app, args) && parses(app, append([]string{"check"}, args...)) {
			return "did you mean " + app.Name + " check?"
		}
	}
	return "see " + app.Name + " --help"
}

// parses reports whether the flags exist, whatever their values.
func parses(app *kingpin.Application, args []string) bool {
	_, err := app.ParseContext(args)
	return err == nil
}
