package main

import (
	"slices"

	"github.com/alecthomas/kingpin/v2"
)

// isCompleting reports whether the caller is the script that --completion-script-bash or -zsh prints.
func isCompleting(args []string) bool { return len(args) > 0 && args[0] == "--completion-bash" }

// forCompletion spells out a short flag before the word that is being typed. Kingpin offers only a long one's values.
func forCompletion(app *kingpin.Application, args []string) []string {
	args = slices.Clone(args)
	if len(args) < 2 {
		return args
	}
	before := &args[len(args)-2]
	for _, command := range app.Model().Commands {
		for _, flag := range command.Flags {
			if flag.Short != 0 && *before == "-"+string(flag.Short) {
				*before = "--" + flag.Name
			}
		}
	}
	return args
}
