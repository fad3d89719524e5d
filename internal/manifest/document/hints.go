package document

import (
	"bytes"
	"regexp"
	"slices"
)

// These tell what a text is about without parsing it, which is faster, and works on templates too.

// MentionsAutoscaler is true of every text that defines an autoscaler, and of some others.
func MentionsAutoscaler(text []byte) bool {
	return Contains(text, "scaleTargetRef") || Contains(text, "HorizontalPodAutoscaler") ||
		Contains(text, "ScaledObject") || Contains(text, "ScaledJob")
}

// BearsOnAutoscaler reports whether a text may define an autoscaler, or an object that one depends on.
func BearsOnAutoscaler(text []byte) bool {
	return MentionsAutoscaler(text) || Contains(text, "containers") ||
		Contains(text, "LimitRange") || Contains(text, "ResourceQuota")
}

var (
	targetKey      = regexp.MustCompile(`(?m)^[^#\n]*\bscaleTargetRef["']?\s*:`)
	autoscalerKind = regexp.MustCompile(`(?m)^kind:.*\b(HorizontalPodAutoscaler|ScaledObject)\b`)
	scaledJobKind  = regexp.MustCompile(`(?m)^kind:.*\bScaledJob\b`)
	definitionKind = regexp.MustCompile(`kind["']?\s*:\s*["']?CustomResourceDefinition\b`)
)

// DefinesAutoscaler leaves out the texts that only speak of autoscalers: comments, roles and CRDs.
func DefinesAutoscaler(text []byte) bool {
	if !MentionsAutoscaler(text) {
		return false
	}
	for part := range bytes.SplitSeq(text, []byte("\n---")) {
		if !MentionsAutoscaler(part) || definitionKind.Match(part) {
			continue
		}
		if autoscalerKind.Match(part) || targetKey.Match(part) {
			return true
		}
	}
	return false
}

// DefinesScaledJob reports whether a text has KEDA's autoscaler for Jobs, which has no HPA and is not checked.
func DefinesScaledJob(text []byte) bool {
	return Contains(text, "ScaledJob") && scaledJobKind.Match(text)
}

var folderDeliverer = regexp.MustCompile(`kustomize\.toolkit\.fluxcd\.io/v|kind["']?:\s*["']?Application(Set)?\b`)

// MayDeliverFolder reports whether a text may define a Flux Kustomization, or an Argo CD Application.
func MayDeliverFolder(text []byte) bool {
	isOfInterest := Contains(text, "fluxcd.io") || Contains(text, "argoproj.io")
	return isOfInterest && folderDeliverer.Match(text)
}

// MayDeliver takes in HelmReleases too.
func MayDeliver(text []byte) bool { return Contains(text, "HelmRelease") || MayDeliverFolder(text) }

// MayDeliverAutoscaler leaves out the HelmReleases of charts from a registry that say nothing of autoscaling.
func MayDeliverAutoscaler(text []byte) bool {
	if !Contains(text, "helm.toolkit.fluxcd.io") {
		return MayDeliverFolder(text)
	}
	return SpeaksOfScalingOrGit(text)
}

// SpeaksOfScalingOrGit is true of values that switch autoscaling on, and of a release whose chart may be at hand.
func SpeaksOfScalingOrGit(text []byte) bool {
	lower := bytes.ToLower(text)
	words := []string{"autoscal", "auto_scal", "hpa", "keda", "scaledobject", "gitrepository", "kind: bucket"}
	return slices.ContainsFunc(words, func(word string) bool { return Contains(lower, word) })
}
