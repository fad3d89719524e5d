// Package view prints tune's result: for a terminal, for programs, and as one page of HTML.
package view

import (
	"bufio"
	"bytes"
	"io"

	"hpa-doctor/internal/terminal"
	"hpa-doctor/internal/tune"
)

// JSON prints the result. It encodes one HPA at a time, since a fleet's steps can take hundreds of megabytes.
func JSON(w io.Writer, r *tune.Result) error {
	var text bytes.Buffer
	if err := terminal.WriteJSON(&text, r.Period); err != nil {
		return err
	}
	out := bufio.NewWriter(w) // Flush reports the first error
	_, _ = out.Write(bytes.TrimSuffix(text.Bytes(), []byte("\n}\n")))
	_, _ = out.WriteString(",\n  \"hpas\": [")
	for i, t := range r.HPAs {
		text.Reset()
		if err := terminal.WriteJSON(&text, t); err != nil {
			return err
		}
		if i > 0 {
			_ = out.WriteByte(',')
		}
		for line := range bytes.Lines(text.Bytes()) {
			_, _ = out.WriteString("\n    ")
			_, _ = out.Write(bytes.TrimSuffix(line, []byte("\n")))
		}
	}
	_, _ = out.WriteString("\n  ]\n}\n")
	return out.Flush()
}

// YAML prints what JSON does.
func YAML(w io.Writer, r *tune.Result) error {
	if len(r.HPAs) == 0 {
		return terminal.WriteYAML(w, tune.Result{Period: r.Period, HPAs: []*tune.Tuning{}})
	}
	err := terminal.WriteYAML(w, r.Period)
	if err == nil {
		_, err = io.WriteString(w, "hpas:\n")
	}
	for i := 0; i < len(r.HPAs) && err == nil; i++ {
		err = terminal.WriteYAML(w, r.HPAs[i:i+1])
	}
	return err
}
