package store

import (
	"cmp"
	"slices"
	"strings"

	"hpa-doctor/internal/snapshot"
)

// scaler is a ScaledObject, with the HPA that it stands for.
type scaler struct {
	*snapshot.ScaledObject
	wanted *snapshot.HPA
	// spareName is that of its report while another autoscaler has the name that it wants.
	spareName string
	// contested means that the HPA was seen to belong to another ScaledObject, which still asks for it.
	contested bool
}

func (c *Cluster) putScaledObject(s *snapshot.ScaledObject) {
	wanted := s.HPA()
	c.replaceScaler(s.Key, &scaler{ScaledObject: s, wanted: wanted, spareName: spareName(s, wanted.Name)})
}

func (c *Cluster) deleteScaledObject(s *snapshot.ScaledObject) { c.replaceScaler(s.Key, nil) }

func (c *Cluster) replaceScaler(key snapshot.Key, s *scaler) {
	c.edit(key.Namespace, func(ns *namespace) {
		old := ns.scalers[key.Name]
		if old != nil {
			delete(ns.scalers, key.Name)
			ns.scalersFor.remove(old.wanted.Name, old)
			ns.scalersFor.remove(old.spareName, old)
		}
		if s != nil {
			ns.scalers[key.Name] = s
			ns.scalersFor.add(s.wanted.Name, s)
			ns.scalersFor.add(s.spareName, s)
			s.contested = old != nil && old.contested && old.wanted.Name == s.wanted.Name
			c.settleName(ns, s.wanted.Name)
		}
		if old != nil {
			c.settleName(ns, old.wanted.Name)
			c.settle(ns, old.spareName)
		}
		for _, hpa := range ns.madeBy[key.Name] {
			c.touch(ns.autoscalers[hpa.Name])
		}
	})
}

// noteMade records an HPA as its ScaledObject's, which then needs no stand-in under another name, or takes that back.
func (c *Cluster) noteMade(ns *namespace, old, hpa *snapshot.HPA) {
	if old != nil && old.OwnedByKEDA() {
		ns.madeBy.remove(old.Owner.Name, old)
	}
	if hpa != nil && hpa.OwnedByKEDA() {
		ns.madeBy.add(hpa.Owner.Name, hpa)
	}
	for _, h := range [...]*snapshot.HPA{old, hpa} {
		if h == nil || !h.OwnedByKEDA() {
			continue
		}
		if s := ns.scalers[h.Owner.Name]; s != nil && s.wanted.Name != h.Name {
			c.settleName(ns, s.wanted.Name)
		}
	}
}

// scalerWaitingFor returns the ScaledObject that has no HPA and would make one of that name, or nil.
func (ns *namespace) scalerWaitingFor(name string) *scaler {
	var first *scaler
	for _, s := range ns.scalersFor[name] {
		waiting := s.wanted.Name == name && !s.Deleting && len(ns.madeBy[s.Name]) == 0
		if waiting && (first == nil || s.Name < first.Name) {
			first = s
		}
	}
	return first
}

// scalerOf returns an HPA's ScaledObject, or nil.
func (ns *namespace) scalerOf(hpa *snapshot.HPA) *snapshot.ScaledObject {
	s := ns.scalers[hpa.Owner.Name]
	if s == nil || !hpa.OwnedByKEDA() {
		return nil
	}
	return s.ScaledObject
}

// operatorName is the app label of the operator's pods in every install of KEDA.
const operatorName = "keda-operator"

// operator holds the objects that make up KEDA's operator.
type operator struct {
	pods        map[snapshot.Key]*snapshot.Pod
	deployments map[snapshot.Key]*snapshot.Workload
}

func (c *Cluster) noteOperatorPod(key snapshot.Key, pod *snapshot.Pod) {
	isOperator := pod != nil && !pod.Predicted && pod.Labels.Get("app") == operatorName
	keepIf(c, c.operator.pods, key, pod, isOperator)
}

func (c *Cluster) noteOperatorDeployment(w *snapshot.Workload, exists bool) {
	if w.Source() != snapshot.Deployments {
		return
	}
	isOperator := exists && w.Created != 0 && w.Scale != nil && hasTerm(w.Scale.Selector, "app="+operatorName)
	keepIf(c, c.operator.deployments, snapshot.Key{Namespace: w.Namespace, Name: w.Name}, w, isOperator)
}

func hasTerm(selector, term string) bool {
	return strings.Contains(selector, term) && slices.Contains(strings.Split(selector, ","), term)
}

func keepIf[T any](c *Cluster, kept map[snapshot.Key]T, key snapshot.Key, object T, keep bool) {
	_, wasKept := kept[key]
	delete(kept, key)
	if keep {
		kept[key] = object
	}
	c.changes.Everything = c.changes.Everything || keep || wasKept
}

// kedaOperator calls the operator down only where it can be seen and nothing of it is ready.
func (c *Cluster) kedaOperator() snapshot.KEDAOperator {
	adapter := c.apiState(snapshot.ExternalAPI).Service
	counts := func(namespace string) bool {
		besideAdapter := !adapter.IsKEDA() || adapter.Service.Namespace == namespace
		return besideAdapter && (c.unread[""]|c.unread[namespace])&(snapshot.Pods|snapshot.Deployments) == 0
	}
	var seen snapshot.KEDAOperator
	for key, pod := range c.operator.pods {
		switch {
		case !counts(key.Namespace) || !pod.Live():
		case pod.Ready:
			return snapshot.KEDAOperator{}
		default:
			seen.Pods, seen.Since = append(seen.Pods, pod), max(seen.Since, pod.Created, pod.ReadyChanged)
		}
	}
	slices.SortFunc(seen.Pods, func(a, b *snapshot.Pod) int { return cmp.Compare(a.String(), b.String()) })
	if len(seen.Pods) > 0 {
		seen.Down, seen.Key = true, snapshot.Key{Namespace: seen.Pods[0].Namespace, Name: operatorName}
		return seen
	}
	for key, w := range c.operator.deployments {
		switch {
		case !counts(key.Namespace):
		case w.Ready > 0:
			return snapshot.KEDAOperator{}
		case !seen.Down || key.String() < seen.String():
			seen = snapshot.KEDAOperator{Down: true, Key: key, Since: w.Written}
		}
	}
	return seen
}
