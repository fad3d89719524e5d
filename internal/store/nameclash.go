package store

import "hpa-doctor/internal/snapshot"

// Two ScaledObjects, or one and a plain HPA, can ask for the same HPA name. A name has one report,
// so the ScaledObject that goes without is reported under a spare name.

// spareName is the name that KEDA gives by default, unless that is the one that is taken.
func spareName(s *snapshot.ScaledObject, wanted string) string {
	if byDefault := "keda-hpa-" + s.Name; wanted != byDefault {
		return byDefault
	}
	return wanted + ".name-taken"
}

// standInAt returns the HPA that stands for a displaced ScaledObject under its spare name, or nil.
func (c *Cluster) standInAt(ns *namespace, name string) *snapshot.HPA {
	for _, s := range ns.scalersFor[name] {
		if s.spareName == name && c.rivalOf(ns, s) != nil {
			standIn := *s.wanted
			standIn.Name = name
			return &standIn
		}
	}
	return nil
}

// settleSpares follows a change to who has, or asks for, an HPA name.
func (c *Cluster) settleSpares(ns *namespace, name string) {
	hpa := ns.hpas[name]
	for _, s := range ns.scalersFor[name] {
		if s.wanted.Name != name {
			continue
		}
		lostIt := hpa != nil && hpa.OwnedByKEDA() && hpa.Owner.Name != s.Name
		s.contested = (s.contested || lostIt) && ns.contender(s) != nil
		if ns.hpas[s.spareName] == nil {
			c.settle(ns, s.spareName)
		}
	}
}

// rivalOf returns the HPA, made or only asked for, that keeps a ScaledObject from the name of its own, or nil.
func (c *Cluster) rivalOf(ns *namespace, s *scaler) *snapshot.HPA {
	hpa := ns.hpas[s.wanted.Name]
	switch {
	case s.Deleting:
		return nil
	case s.contested: // KEDA hands the HPA back and forth, and the report must last through that
		if other := ns.contender(s); other != nil {
			return other.wanted
		}
		return nil
	case len(ns.madeBy[s.Name]) > 0:
		return nil
	case hpa == nil:
		if first := ns.scalerWaitingFor(s.wanted.Name); first != s {
			return first.wanted
		}
		return nil
	case c.Offline && takesOver(s, hpa):
		return nil
	}
	return hpa
}

// contender returns another ScaledObject for which KEDA keeps an HPA of the same name, or nil.
func (ns *namespace) contender(s *scaler) *scaler {
	var first *scaler
	for _, other := range ns.scalersFor[s.wanted.Name] {
		contends := other.Name != s.Name && other.wanted.Name == s.wanted.Name && !other.Deleting && !other.Stopped()
		if contends && (first == nil || other.Name < first.Name) {
			first = other
		}
	}
	return first
}

// takesOver reports whether this is KEDA's way to adopt a workload's plain HPA. On a live cluster that takes a moment.
func takesOver(s *scaler, hpa *snapshot.HPA) bool {
	return !hpa.OwnedByKEDA() && hpa.Target.Canonical() == s.wanted.Target.Canonical() && !s.Ready.False()
}

// nameTakenBy returns the rival of the ScaledObject that an HPA stands for under its spare name, or nil.
func (c *Cluster) nameTakenBy(ns *namespace, hpa *snapshot.HPA) *snapshot.HPA {
	s := ns.scalers[hpa.Owner.Name]
	if !hpa.Missing || s == nil || hpa.Name != s.spareName {
		return nil
	}
	return c.rivalOf(ns, s)
}
