package manifest

import (
	"reflect"
	"slices"

	"hpa-doctor/internal/manifest/admission"
	"hpa-doctor/internal/manifest/application"
	"hpa-doctor/internal/manifest/document"
	"hpa-doctor/internal/manifest/kustomize"
)

// findConfigMap looks beside the object that asks, then beside those that deliver it, and then in the whole input.
func (r *reader) findConfigMap(u *unit, asker *admission.Object, name string) (map[string]any, bool) {
	fits := func(o *admission.Object) bool {
		return isConfigMap(o, name) && (o.Namespace == asker.Namespace || o.NamespaceAssumed || asker.NamespaceAssumed)
	}
	all := r.configMapsNamed(name)
	outermost := asker
	for {
		if i := slices.IndexFunc(u.Objects, fits); i >= 0 {
			return dataOf(u.Objects[i]), true
		}
		if u.delivery == nil {
			break
		}
		outermost, u = u.delivery.object, u.delivery.from
	}
	// Each cluster often has its own, which lies nearest to that cluster's root.
	fitting := slices.DeleteFunc(slices.Clone(all), func(o *admission.Object) bool { return !fits(o) })
	closest := application.Closest(outermost, fitting)
	differs := func(o *admission.Object) bool { return !reflect.DeepEqual(dataOf(o), dataOf(closest[0])) }
	if len(closest) == 0 || slices.ContainsFunc(closest, differs) {
		return nil, false
	}
	return dataOf(closest[0]), true
}

// configMapsNamed builds the overlays that may have one, the first time that a name is asked for.
func (r *reader) configMapsNamed(name string) []*admission.Object {
	found, known := r.deliveries.configMaps[name]
	if known {
		return found
	}
	r.buildWhere(func(k *kustomize.Kustomization) bool { return k.MayHaveConfigMap(name) })
	for _, o := range r.objects() {
		if isConfigMap(o, name) {
			found = append(found, o)
		}
	}
	r.deliveries.configMaps[name] = found
	return found
}

// isConfigMap leaves out one that SOPS has encrypted.
func isConfigMap(o *admission.Object, name string) bool {
	return o.Name == name && o.Ref.Kind == "ConfigMap" && o.Fields != nil && o.Fields["sops"] == nil
}

func dataOf(configMap *admission.Object) map[string]any {
	return document.Get[map[string]any](configMap.Fields, "data")
}
