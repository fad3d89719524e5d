package diagnose

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"hpa-doctor/internal/reason"
	"hpa-doctor/internal/remedy"
	"hpa-doctor/internal/snapshot"
)

func volumeNotShareable(v *facts) []finding {
	if v.HPA.Max < 2 {
		return nil
	}
	var found []finding
	for _, claim := range snapshot.All[*snapshot.Claim](v.Evidence) {
		consequence := "so a second pod can never start"
		if claim.Mode == corev1.ReadWriteOnce {
			// Many storage classes do not enforce the mode, and pods that share a node can share the volume.
			if v.Target.Mounts().OneNode || readyOnSeveralNodes(v) {
				continue
			}
			consequence = "so a pod that lands on another node cannot start"
		}
		found = append(found, finding{
			reason: reason.VolumeNotShareable, culprit: claim.Name, needs: snapshot.Claims | snapshot.TargetScale,
			message: fmt.Sprintf("Every pod of %s mounts PersistentVolumeClaim %s, which is %s, %s. %s is %d.",
				v.TargetName(), claim.Name, claim.Mode, consequence, v.MaxField(), v.HPA.Max),
			fix: remedy.Advise("Move the data of %s to a ReadWriteMany claim, give each replica its own with a "+
				"StatefulSet's volumeClaimTemplates, or run one replica.", claim.Name),
			Timing: specTiming(v),
		})
	}
	return found
}

func readyOnSeveralNodes(v *facts) bool {
	var nodes []string
	for _, pod := range v.Pods {
		if pod.Own && pod.Ready {
			nodes = appendNew(nodes, pod.Node)
		}
	}
	return len(nodes) > 1
}
