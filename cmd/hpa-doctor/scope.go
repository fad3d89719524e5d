package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/alecthomas/kingpin/v2"
	"k8s.io/apimachinery/pkg/util/validation"

	"hpa-doctor/internal/check"
	"hpa-doctor/internal/engine"
	"hpa-doctor/internal/kubeconfig"
	"hpa-doctor/internal/selection"
	"hpa-doctor/internal/terminal"
)

// scopeFlags holds the arguments by which a command picks HPAs, as kubectl would.
type scopeFlags struct {
	shared              *globals
	names               []string
	namespace, selector string
	allNamespaces       bool
}

// addScopeFlags gives a command NAME…, -n, -A, -l and kubectl's connection flags.
func addScopeFlags(clause *kingpin.CmdClause, g *globals) *scopeFlags {
	s := &scopeFlags{shared: g}
	clause.Arg("name", "Only these: an HPA or ScaledObject as NAME or NAMESPACE/NAME, or a workload as deploy/NAME.").
		PlaceHolder("NAME…").StringsVar(&s.names)
	clause.Flag("namespace", "The namespace, in place of the context's. With -f, that of objects that name none.").
		Short('n').PlaceHolder("NAME").SetValue((*shortString)(&s.namespace))
	clause.Flag("all-namespaces", "Every namespace.").Short('A').BoolVar(&s.allNamespaces)
	clause.Flag("selector", "Only the HPAs that have these labels, or whose namespace does, as in team=shop.").
		Short('l').PlaceHolder("LABELS").SetValue((*shortString)(&s.selector))
	addFlagSet(clause, g.cluster.Flags)
	return s
}

// checkOptions validates the flags, and says which HPAs they mean.
func (s *scopeFlags) checkOptions() (check.Options, error) {
	if s.namespace != "" && len(validation.IsDNS1123Label(s.namespace)) > 0 {
		return check.Options{}, fmt.Errorf("--namespace: %q is not the name of a namespace", s.namespace)
	}
	chosen, err := selection.Parse(s.names, s.selector)
	if err != nil {
		return check.Options{}, err
	}
	g := s.shared
	return check.Options{
		Selection:     chosen,
		Namespace:     s.namespace,
		AllNamespaces: s.allNamespaces,
		Engine:        engine.Options{Grace: g.grace, Logger: g.logger, KubectlFlags: g.cluster.GivenFlags()},
		Progress:      &terminal.Progress{Screen: terminal.NewScreen(os.Stderr)},
	}, nil
}

// connect finds the cluster, and completes the options from the kubeconfig.
func (s *scopeFlags) connect(options *check.Options) (*kubeconfig.Connection, error) {
	connection, err := s.shared.cluster.Load()
	if err != nil {
		return nil, err
	}
	options.Namespace = cmp.Or(s.namespace, connection.Namespace)
	options.Engine.KubectlFlags = connection.KubectlFlags
	return connection, nil
}

// shortString is the value of a flag with a short form. Kingpin would keep the = of -o=json.
type shortString string

func (s *shortString) String() string { return string(*s) }

func (s *shortString) Set(text string) error {
	*s = shortString(strings.TrimPrefix(text, "="))
	return nil
}
