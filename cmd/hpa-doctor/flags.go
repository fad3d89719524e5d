package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kingpin/v2"
	"github.com/spf13/pflag"
)

// commaList is a flag that may be repeated, or hold several values with commas between them.
type commaList []string

func (l *commaList) String() string     { return strings.Join(*l, ",") }
func (l *commaList) IsCumulative() bool { return true }

func (l *commaList) Set(text string) error {
	for value := range strings.SplitSeq(text, ",") {
		value = strings.TrimSpace(value)
		if value != "" && !slices.Contains(*l, value) {
			*l = append(*l, value)
		}
	}
	return nil
}

// pflagValue lets kingpin set one of client-go's flags.
type pflagValue struct {
	pflag.Value
	set  *pflag.FlagSet
	name string
}

func (v pflagValue) Set(text string) error { return v.set.Set(v.name, text) }
func (v pflagValue) IsBoolFlag() bool      { return v.Type() == "bool" }
func (v pflagValue) IsCumulative() bool    { return v.Type() == "stringArray" }

func addFlagSet(clause *kingpin.CmdClause, set *pflag.FlagSet) {
	set.VisitAll(func(flag *pflag.Flag) {
		added := clause.Flag(flag.Name, flag.Usage)
		if flag.Shorthand != "" {
			added.Short(rune(flag.Shorthand[0]))
		}
		added.SetValue(pflagValue{flag.Value, set, flag.Name})
	})
}

// withKingpinBools rewrites --flag=true and --flag=false, whose values kingpin would take for arguments.
func withKingpinBools(app *kingpin.Application, args []string) []string {
	longNames := map[string]string{}
	for _, command := range app.Model().Commands {
		for _, flag := range command.Flags {
			if flag.IsBoolFlag() {
				longNames["--"+flag.Name], longNames["-"+string(flag.Short)] = flag.Name, flag.Name
			}
		}
	}
	args = slices.Clone(args)
	for i, arg := range args {
		spelling, text, _ := strings.Cut(arg, "=")
		name, isBool := longNames[spelling]
		value, err := strconv.ParseBool(text)
		switch {
		case !isBool || err != nil:
		case value:
			args[i] = "--" + name
		default:
			args[i] = "--no-" + name
		}
	}
	return args
}

// blamedFlag names the flag whose value does not parse, which kingpin's error leaves out.
func blamedFlag(app *kingpin.Application, args []string) string {
	parsed, _ := app.ParseContext(args) // what parsed before an error is still there
	if parsed == nil {
		return ""
	}
	for _, element := range parsed.Elements {
		flag, isFlag := element.Clause.(*kingpin.FlagClause)
		if !isFlag || element.Value == nil {
			continue
		}
		if err := flag.Model().Value.Set(*element.Value); err != nil {
			return "--" + flag.Model().Name + ": "
		}
	}
	return ""
}
