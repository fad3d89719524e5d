package main

import (
	"slices"
	"strings"
	"text/template"

	"github.com/alecthomas/kingpin/v2"
)

// example is a command line, less the program's name, and what it is for.
type example struct{ args, purpose string }

// examples is by command. Those under "" open the program's own help.
var examples = map[string][]example{
	"": {
		{"check -A", "Which HPAs are broken, why, and what fixes them"},
		{"check deploy/web -n shop", "Why one workload runs as many pods as it does"},
		{"check -f .", "Manifests, overlays and charts, before they ship"},
		{"tune -A", "Which settings would have served last week's load better"},
		{"serve --demo", "Try the status page, with no cluster"},
		{"serve --web.listen-address=:19472", "Run the Prometheus exporter"},
	},
	"check": {
		{"check -A", "Every HPA in the cluster"},
		{"check deploy/web -n shop", "One workload, and why it runs as many pods as it does"},
		{"check web --observe 1m", "Watch first, to see whether something resets the count"},
		{"check -f . --exclude 'examples/**'", "A repository's manifests, overlays and charts"},
		{"check -f chart --values prod.yaml", "A Helm chart, as production renders it"},
	},
	"tune": {
		{"tune --demo", "A made-up week, with no cluster and no Prometheus"},
		{"tune -A", "Which HPAs waste most, and which ran short of pods"},
		{"tune web -n shop", "The advice for one HPA, and its patch"},
		{"tune web --target 70 --min 2", "What other settings would have done"},
	},
	"serve": {
		{"serve --demo", "Try the status page, with no cluster"},
		{"serve --namespaces=shop,ads", "Watch two namespaces, for which Roles are enough"},
		{"serve --label-allowlist=team", "Let alerts be routed by the label team"},
	},
}

// rareFlags are left to --help-long, as kubectl's connection flags are.
var rareFlags = []string{"help", "version", "log.level", "log.format", "probe-interval"}

const helpTemplate = `{{with .Context.SelectedCommand -}}
usage: {{$.App.Name}} {{.FullCommand}} [<flags>]{{if .Args}} [NAME…]{{end}}

{{.Help | Wrap 0}}
Examples:
{{Examples .FullCommand | FormatTwoColumns}}
{{if .Args -}}
Arguments:
{{.Args | ArgsToTwoColumns | FormatTwoColumns}}
{{end -}}
Flags:
{{Common .Flags $.App.Flags | FlagsToTwoColumns | FormatTwoColumns}}
{{$.App.Name}} {{.FullCommand}} --help-long lists every flag, with those for {{if .Args}}the connection and {{end}}the log.
{{else -}}
usage: {{.App.Name}} [<command>] [<flags>]

{{.App.Help | Wrap 0}}
Examples:
{{Examples "" | FormatTwoColumns}}
Commands:
{{Commands .App.Commands | FormatTwoColumns}}
{{.App.Name}} COMMAND --help has its flags, and --version the version.
{{end}}`

// useShortHelp makes --help lead with examples, and leave out the flags that few need.
func useShortHelp(app *kingpin.Application, g *globals) {
	isRare := func(flag *kingpin.FlagModel) bool {
		return slices.Contains(rareFlags, flag.Name) || g.cluster.Flags.Lookup(flag.Name) != nil
	}
	app.UsageTemplate(helpTemplate).UsageFuncs(template.FuncMap{
		"Examples": func(command string) [][2]string { return exampleRows(app.Name, command) },
		"Commands": commandRows,
		"Common": func(own, global []*kingpin.FlagModel) []*kingpin.FlagModel {
			return slices.DeleteFunc(slices.Concat(own, global), isRare)
		},
	})
}

func exampleRows(program, command string) [][2]string {
	var rows [][2]string
	for _, e := range examples[command] {
		rows = append(rows, [2]string{program + " " + e.args, e.purpose})
	}
	return rows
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
