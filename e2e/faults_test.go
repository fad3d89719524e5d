package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/testbed"
	"hpa-doctor/internal/testbed/scenario"
)

// TestFaults holds the faults that leave each other alone.
func TestFaults(t *testing.T) {
	r := newRig(t)
	canary.start(t, r)
	together(t, map[string]func(*testing.T){
		"RBAC lacks rules":      r.lacksRules,
		"namespaces with Roles": r.hasRolesAlone,
		"discovery half fails":  r.discoveryHalfFails,
		"a CRD comes and goes":  r.crdComesAndGoes,
		"an HPA is made anew":   r.hpaIsMadeAnew,
		"a check panics":        r.checkPanics,
	})
}

func (r rig) discoveryHalfFails(t *testing.T) {
	// No other fault's test uses custom metrics.
	testbed.Check(t, r.Metrics.SetState(t.Context(), testbed.Down, testbed.CustomAPI))
	t.Cleanup(func() {
		testbed.Check(t, r.Metrics.SetState(context.Background(), testbed.Serving, testbed.CustomAPI))
	})
	instances := r.play(t, "discovery", "steady", "custom-target", "removed-group", "camel-k", "custom-adapter-down")
	o := observe(t, "the exporter", r.exporter(t))
	eventually(t, func() error {
		return errors.Join(o.shows(instances...), o.sees(func(v view) error {
			const metric = "hpa_doctor_metrics_api_available"
			down, present := v.page.Sum(metric, "api_group", string(testbed.CustomAPI))
			up, _ := v.page.Sum(metric, "api_group", string(testbed.ResourceAPI))
			if !present || down != 0 || up != 1 {
				return fmt.Errorf("%s is %v", metric, v.page[metric])
			}
			return nil
		}))
	})
	for _, instance := range instances {
		o.assertNoFalseAlarms(t, instance.Scenario)
	}
}

// crdComesAndGoes uses KEDA's CRD, which no other fault's test needs.
func (r rig) crdComesAndGoes(t *testing.T) {
	const source = "scaledobjects.keda.sh"
	ctx, crds := t.Context(), scenario.CRDs()
	crd := crds[slices.IndexFunc(crds, func(crd testbed.Object) bool { return crd.GetName() == source })]
	uninstall := func() {
		testbed.Check(t, r.Delete(ctx, crd))
		eventually(t, func() error {
			if _, err := r.Get(ctx, crd); err == nil {
				return errors.New("the CRD is still being deleted")
			}
			return nil
		})
	}
	sourceIsAbsent := func(v view) error {
		if _, present := v.page.Sum("hpa_doctor_source_up", "source", source); present {
			return errors.New(source + " is a source, and is not installed")
		}
		return v.sourceIs(hpaSource, 1)
	}
	t.Cleanup(func() { testbed.Check(t, r.Apply(context.Background(), "testbed", crd)) })

	uninstall()
	o := observe(t, "the exporter", r.exporter(t))
	eventually(t, func() error { return o.sees(sourceIsAbsent) })

	testbed.Check(t, r.Create(ctx, crd))
	instance := r.play(t, "crd", "keda-fallback")[0]
	eventually(t, func() error {
		return errors.Join(o.shows(instance), o.sees(func(v view) error { return v.sourceIs(source, 1) }))
	})

	// The HPA is freed from its owner, or the garbage collector would take it and its problem along.
	made := testbed.Ref("autoscaling/v2", "HorizontalPodAutoscaler", instance.Name, instance.HPANames()[0])
	testbed.Check(t, r.Patch(ctx, "testbed", made, "metadata: {ownerReferences: null}"))
	uninstall()
	eventually(t, func() error {
		return o.sees(func(v view) error { return errors.Join(sourceIsAbsent(v), v.isClearOf(instance.Scenario)) })
	})
}

// hpaIsMadeAnew checks that a namesake inherits neither a problem nor its age.
func (r rig) hpaIsMadeAnew(t *testing.T) {
	ctx, o := t.Context(), observe(t, "the exporter", r.exporter(t))
	instance := r.play(t, "anew", "wrong-name")[0]
	eventually(t, func() error { return o.shows(instance) })

	remade := time.Now().Truncate(time.Second)
	testbed.Check(t, errors.Join(r.Delete(ctx, instance.HPAs[0]), r.Create(ctx, instance.HPAs[0])))
	eventually(t, func() error {
		return o.sees(func(v view) error {
			if err := v.matches(instance.Scenario); err != nil {
				return err
			}
			if since := v.reports[instance.Name][0].Problems[0].Since; since.Before(remade) {
				return fmt.Errorf("the problem dates from %s, before its HPA was made at %s", since, remade)
			}
			return nil
		})
	})

	testbed.Check(t, r.Delete(ctx, instance.HPAs[0]))
	eventually(t, func() error { return o.sees(func(v view) error { return v.forgets(instance.Name) }) })
}

func (r rig) checkPanics(t *testing.T) {
	binary, err := testbed.BinaryWith("e2e/testdata/panicking_check.go", "internal/diagnose")
	testbed.Check(t, err)
	r.binary = binary
	o := observe(t, "the exporter", r.exporter(t))
	instances := r.play(t, "panic", "steady", "k3s", "steady")
	bystanders, victim := instances[:2], instances[2]
	testbed.Check(t, r.Delete(t.Context(), victim.HPAs[0]))
	victim.HPAs[0].SetName("panic-web")
	victim.Expect = []scenario.Finding{{Reason: reason.DiagnosisFailed, Severity: reason.Info}}
	testbed.Check(t, r.Create(t.Context(), victim.HPAs[0]))

	eventually(t, func() error {
		return errors.Join(o.shows(victim), o.shows(bystanders...), o.sees(func(v view) error {
			if panics, _ := v.page.Sum("hpa_doctor_check_panics_total"); panics == 0 {
				return errors.New("hpa_doctor_check_panics_total has not risen")
			}
			return nil
		}))
	})
	if !strings.Contains(o.Log(), "panic-web") {
		t.Error("the log does not name the HPA whose check panicked")
	}
}

// TestMetricsAPIHangs checks that probes which never return hold up neither the start nor another diagnosis.
func TestMetricsAPIHangs(t *testing.T) {
	r, ctx := newRig(t), t.Context()
	steady := r.play(t, "hang", "steady")[0]
	eventually(t, func() error { return steady.Working(ctx) })
	testbed.Check(t, r.Metrics.SetState(ctx, testbed.Hanging, testbed.ResourceAPI))
	t.Cleanup(func() { testbed.Check(t, r.Metrics.SetState(context.Background(), testbed.Serving)) })

	// The API server gives up on a hanging request after a minute. Nothing may wait for that.
	began := time.Now()
	o := observe(t, "the exporter", r.exporter(t))
	instances := r.play(t, "hang", "wrong-name", "camel-k", "adapter-error")
	testbed.Eventually(t, 45*time.Second-time.Since(began), func() error { return o.shows(instances...) })
	o.assertNoFalseAlarms(t, steady.Scenario)
}
