package web

import (
	"bytes"
	"html/template"
	"path"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// markdown leaves raw HTML out, which is goldmark's default.
var markdown = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(goldmark.WithExtensions(extension.Table))
})

// renderMarkdown renders a runbook for a page, with its headings demoted by
// some levels. Runbooks link to each other's files, so that they also read
// well in the repository; here those links lead to the pages.
func renderMarkdown(runbook, root string, demotion int) template.HTML {
	source := []byte(runbook)
	document := markdown().Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			node.Level += demotion
		case *ast.Link:
			if name, isRunbook := strings.CutSuffix(path.Base(string(node.Destination)), ".md"); isRunbook {
				node.Destination = []byte(root + "runbooks/" + name)
			}
		}
		return ast.WalkContinue, nil
	})
	var html bytes.Buffer
	_ = markdown().Renderer().Render(&html, source, document) // only the writer can fail, and a buffer does not
	return template.HTML(html.String())
}
