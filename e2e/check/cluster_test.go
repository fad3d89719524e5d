package check

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"hpa-doctor/internal/report"
	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/scenario"
)

const waitLimit = 60 * time.Second

var (
	quick = []string{"--grace-period=4s", "--probe-interval=2s"}
	every = flag.Bool("every", false, "play every scenario of a healthy cluster, not only a sample")
)

// rig is one control plane with the scenarios playing on it.
type rig struct {
	shell
	*testbed.Cluster
	kubectl   string
	instances []*scenario.Instance
}

func (r rig) live(args ...string) outcome { return r.check(append(args, quick...)...) }

// needsWatching marks what one look at a cluster cannot tell.
func needsWatching(s scenario.Scenario) bool {
	recurs := func(f scenario.Finding) bool { return f.Reason.Spec().Recurring }
	return s.NeedsHistory || slices.ContainsFunc(s.Expect, recurs)
}

func TestWithACluster(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out the tests that need a control plane")
	}
	r := rig{shell: newShell(t), kubectl: testbed.Require(t, "kubectl", "kubernetes-client")}
	r.Cluster = testbed.New(t, testbed.Options{})
	r.kubeconfig = r.Kubeconfig
	testbed.Check(t, scenario.Install(t.Context(), r.Cluster))
	exporter := r.RequireExporter(t, r.binary, quick...)

	sample := strings.Fields(`camel-k karmada wrong-name injected-sidecar no-samples stale-samples all-crashing
		unknown-pods-metric adapter-error one-metric-dead keda-trigger-failing keda-bad-trigger keda-paused
		quota no-capacity maxed-out parked custom-target crd-without-scale crd-without-selector`)
	played := slices.DeleteFunc(scenario.All(), func(s scenario.Scenario) bool {
		wanted := *every || s.Offline || slices.Contains(sample, s.Name)
		return !wanted || s.World != scenario.Normal || s.Since > r.Minor
	})
	var err error
	r.instances, err = scenario.Play(t.Context(), r.Cluster, scenario.Normal, played)
	testbed.Check(t, err)

	together(t, map[string]func(*testing.T){
		"validation":  r.rejectsWhatTheServerRejects,
		"defaults":    r.defaultsAsTheServerDoes,
		"predictions": r.predictsTheController,
		"observe":     r.seesAFight,
	})
	t.Run("agrees with the exporter", func(t *testing.T) { r.agreesWith(t, exporter) })
	together(t, map[string]func(*testing.T){
		"dumps":     r.dumpsGiveTheLiveAnswer,
		"view role": r.needsOnlyTheViewRole,
		"plugin":    r.isAPlugin,
		"context":   r.followsTheContext,
		"by name":   r.explainsByName,
		"docs":      r.theDocumentedDumpKeepsOwners,
	})
	for _, instance := range r.instances {
		if !slices.Contains([]string{"steady", "limits-only", "limit-range"}, instance.Name) {
			testbed.Check(t, instance.Stop(t.Context()))
		}
	}
	t.Run("all-clear", r.claimsOnlyWhatItSaw)
	t.Run("outages", r.survivesOutages)
}

// settled returns the instances that one look can judge.
func (r rig) settled() []*scenario.Instance {
	unsettled := func(s *scenario.Instance) bool { return needsWatching(s.Scenario) }
	return slices.DeleteFunc(slices.Clone(r.instances), unsettled)
}

// connectionFlags are in check's commands, and not in the exporter's.
var connectionFlags = regexp.MustCompile(` --kubeconfig=\S+ --context=[\w-]+`)

func summarize(r report.Report) (problems []string) {
	for _, p := range r.Problems {
		fix := connectionFlags.ReplaceAllString(p.Fix, "")
		problems = append(problems, fmt.Sprint(p.Reason, " ", p.Severity, " ", p.Culprit, ": ", fix))
	}
	return problems
}

func (r rig) agreesWith(t *testing.T, exporter *testbed.Exporter) {
	agree := func(o outcome, instances ...*scenario.Instance) error {
		exported, err := exporter.Reports(t.Context())
		faults, checked := []error{err}, o.reports()
		for _, instance := range instances {
			faults = append(faults, shows(instance.Scenario, checked))
			for _, name := range instance.HPANames() {
				ours, _ := find(checked, instance.Name, name)
				theirs, _ := find(exported, instance.Name, name)
				if got, want := summarize(ours), summarize(theirs); !slices.Equal(got, want) {
					faults = append(faults, fmt.Errorf("%s: check says %q, the exporter %q", instance.Name, got, want))
				}
			}
		}
		return errors.Join(faults...)
	}
	testbed.Eventually(t, waitLimit, func() error { return agree(r.live("-A", "-o", "json"), r.settled()...) })
	for _, instance := range r.settled() {
		if *every || slices.Contains([]string{"steady", "camel-k", "unknown-pods-metric"}, instance.Name) {
			began := time.Now()
			o := r.live("-n", instance.Name, "-o", "json").want(t, min(1, len(instance.Alarms())))
			if err := agree(o, instance); err != nil {
				t.Error(err)
			}
			t.Logf("namespace %s took %s", instance.Name, time.Since(began).Round(time.Millisecond))
		}
	}
}

func (r rig) seesAFight(t *testing.T) {
	// Under the default grace period, which is longer than the observation.
	testbed.Eventually(t, waitLimit, func() error {
		o := r.check("-n", "karmada", "--observe=10s")
		return o.is(1, "CRITICAL karmada/web: ReplicasOverwritten", "karmada-controller-manager", "Watching the pod counts")
	})
}

func (r rig) explainsByName(t *testing.T) {
	r.live("steady/web").want(t, 0, "steady/web: following the load", "Runs 2 pods.", "adds pods when", "1 healthy")
	r.live("-n", "steady", "-o", "wide").want(t, 0, "HELD-BY", "Load")
	dump := r.run(r.kubectl, "-n", "steady", "get", "hpa", "-o", "yaml").want(t, 0).stdout
	r.piping(dump).check("-f", "-", "web").want(t, 0, "steady/web: following the load")
	r.live("keda-bad-trigger/web").want(t, 1, "keda-bad-trigger/keda-hpa-web: ScalerFailing", "has no HPA")
}

func (r rig) dumpsGiveTheLiveAnswer(t *testing.T) {
	const rest = ",deploy,rs,sts,ds,rc,jobs,pods,events,quota,pvc,ns,apiservices,crd," +
		"pods.metrics.k8s.io,scaledobjects,verticalpodautoscalers,widgets,gadgets,trinkets"
	// A part of the cluster may show less than all of it, and never an alarm on a healthy HPA.
	dump := func(resources, format string, whole bool) func(*testing.T) {
		return func(t *testing.T) {
			dumped := r.run(r.kubectl, "get", resources, "-A", "-o", format).want(t, 0).stdout
			o := r.piping(dumped).check("-f", "-", "-o", "json").want(t, 1)
			if o.stderr != "" {
				t.Errorf("a real dump draws remarks: %s", o.stderr)
			}
			reports := o.reports()
			for _, instance := range r.settled() {
				err := shows(instance.Scenario, reports)
				if err != nil && (whole || len(instance.Expect) == 0) {
					t.Error(err)
				}
			}
		}
	}
	together(t, map[string]func(*testing.T){
		"YAML": dump("hpa"+rest, "yaml", true), "JSON and v1": dump("hpa.v1.autoscaling"+rest, "json", true),
		"HPAs alone": dump("hpa", "json", false), "no pods": dump("hpa,deploy", "json", false),
	})
}

// Without --show-managed-fields, kubectl leaves out who wrote each field.
func (r rig) theDocumentedDumpKeepsOwners(t *testing.T) {
	page, err := os.ReadFile("../../docs/check.md")
	testbed.Check(t, err)
	command := regexp.MustCompile(`(?m)^kubectl -n shop (get .*) > dump.yaml$`).FindSubmatch(page)
	if command == nil {
		t.Fatal("docs/check.md has no command that makes a dump")
	}
	dump := r.run(r.kubectl, strings.Fields("-n karmada "+string(command[1]))...)
	dump.want(t, 0, "managedFields:")
	if o := r.piping(dump.stdout).check("-f", "-", "-o", "json"); o.names() != "karmada/web" || o.stderr != "" {
		t.Error(o)
	}
}

func (r rig) survivesOutages(t *testing.T) {
	// A status that was written a moment ago may lag, and is no cause to wait.
	scaled := testbed.Ref("autoscaling/v2", "HorizontalPodAutoscaler", "limits-only", "web")
	r.StopHPAController()
	lagging := fmt.Sprintf("status: {currentReplicas: 1, lastScaleTime: %q}", time.Now().Format(time.RFC3339))
	testbed.Check(t, r.Patch(t.Context(), "kube-controller-manager", scaled, lagging, "status"))
	o := r.check("-n", "limits-only").want(t, 0, "Just scaled: limits-only/web", "1 healthy")
	if strings.Contains(o.stderr, "out of date") {
		t.Error(o)
	}

	steady := testbed.Ref("autoscaling/v2", "HorizontalPodAutoscaler", "steady", "web")
	testbed.Check(t, r.Patch(t.Context(), "owner", steady, "spec: {minReplicas: 4}"))
	r.live("-n", "steady").want(t, 1, "CRITICAL steady/web: ControllerStalled", "giving the controller up to")

	testbed.Check(t, r.Metrics.SetState(t.Context(), testbed.Down, testbed.ResourceAPI))
	testbed.Check(t, r.StartHPAController())
	testbed.Eventually(t, waitLimit, func() error {
		o = r.check("limits-only/web", "limit-range/web", "--grace-period=0s")
		return o.is(1, "CRITICAL 2 HPAs: MetricsAPIUnavailable", "metrics-server")
	})
	if strings.Count(o.stdout, "Problem   APIService") != 1 {
		t.Errorf("the outage is not said once:\n%s", o)
	}

	r.KillAPIServer()
	o = r.live("-A").want(t, 2, "connection refused")
	if o.stdout != "" || strings.Count(o.stderr, "\n") != 1 {
		t.Errorf("want one line, on stderr:\n%s", o)
	}
}
