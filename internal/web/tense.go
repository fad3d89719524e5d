package web

import (
	"html/template"
	"maps"
	"strings"
	"sync"
)

// A page that is out of date claims nothing in the present tense. It may be stale as it is rendered, or lose
// the exporter while it is open. So templates give each claim in both tenses: {{tense "is" "was"}}.

// presentTense carries the past along, for live.js to put in its place.
func presentTense(present, past string) template.HTML {
	escape := template.HTMLEscapeString
	return template.HTML(`<span data-past="` + escape(past) + `">` + escape(present) + `</span>`)
}

func pastTense(_, past string) string { return past }

// pageTemplate is parsed on first use, once for each tense: most exporters are only ever scraped.
type pageTemplate struct{ current, stale func() *template.Template }

func newPageTemplate(files ...string) pageTemplate {
	paths := []string{"templates/layout.html"}
	for _, file := range files {
		paths = append(paths, "templates/"+file)
	}
	inTense := func(tense any) func() *template.Template {
		return sync.OnceValue(func() *template.Template {
			funcs := maps.Clone(templateFuncs)
			funcs["tense"] = tense
			return template.Must(template.New("layout.html").Funcs(funcs).ParseFS(embedded, paths...))
		})
	}
	return pageTemplate{current: inTense(presentTense), stale: inTense(pastTense)}
}

// was puts a label such as "Healthy" or "OK" in the past.
func was(label string) string {
	switch rest, isLack := strings.CutPrefix(label, "No "); {
	case isLack:
		return "Had no " + rest
	case label == strings.ToUpper(label):
		return "Was " + label
	}
	return "Was " + strings.ToLower(label)
}
