package scenario

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"hpa-doctor/internal/testbed"
)

// KEDA does not run here. reconcileKEDA stands in for its operator, and writes what KEDA 2.20.2 wrote in each state.

// Password is in every queue trigger, and must show up nowhere.
const Password = "do-not-repeat-this"

const (
	kedaManager = "keda-operator"

	queueTrigger = `{type: rabbitmq, metadata: {host: "amqp://app:` + Password + `@rabbitmq/", queueName: orders,
		mode: QueueLength, value: "5"}}`
	cpuTrigger = `{type: cpu, metricType: Utilization, metadata: {value: "50"}}`
	// triggerMetric is what KEDA calls the metric of a queue trigger that comes first.
	triggerMetric = "s0-rabbitmq-orders"

	// The adapter never says why a trigger fails. Only the operator's event does.
	adapterError = "rpc error: code = Unknown desc = error when getting metric values metric:" + triggerMetric +
		" encountered error"
	brokerError = "error inspecting rabbitMQ: dial tcp 10.0.0.7:5672: connect: connection refused"
	parseError  = `error parsing RabbitMQ metadata: missing required parameter "queueName" in [triggerMetadata]`
)

var (
	kedaReady   = condition("Ready", "True", "ScaledObjectReady", "ScaledObject is defined correctly")
	kedaFailing = condition("Ready", "False", "TriggerError",
		"Triggers defined in ScaledObject are not working correctly")
	kedaActive   = condition("Active", "True", "ScalerActive", "Scaling is performed because triggers are active")
	kedaInactive = condition("Active", "False", "ScalerNotActive", "Scaling is not performed")
	kedaPaused   = condition("Paused", "True", "ScaledObjectPaused", "ScaledObject is paused")
	kedaFallback = condition("Fallback", "True", "FallbackExists", "At least one trigger is falling back")

	theScaledObject = testbed.Ref("keda.sh/v1alpha1", "ScaledObject", "", "web")
	theKEDAHPA      = testbed.Ref("autoscaling/v2", "HorizontalPodAutoscaler", "", "keda-hpa-web")
)

func condition(kind, status, reason, message string) string {
	return fmt.Sprintf("{type: %s, status: %q, reason: %s, message: %q}", kind, status, reason, message)
}

// scaledObject builds the ScaledObject web, which has a queue trigger and allows 1 to 10 replicas.
func scaledObject(spec string, patches ...string) testbed.Object {
	built := merged(theScaledObject,
		"spec: {scaleTargetRef: {name: web}, minReplicaCount: 1, maxReplicaCount: 10, "+triggers(queueTrigger)+"}",
		"spec: {"+spec+"}")
	return merged(built, patches...)
}

func triggers(list ...string) string { return "triggers: [" + strings.Join(list, ", ") + "]" }

func isScaledObject(object testbed.Object) bool { return object.GetKind() == "ScaledObject" }

// scaler is what the stand-in reads of a ScaledObject.
type scaler struct {
	Metadata metav1.ObjectMeta
	Spec     struct {
		ScaleTargetRef                   struct{ Name string }
		MinReplicaCount, MaxReplicaCount int
		Triggers                         []trigger
		Advanced                         struct{ HorizontalPodAutoscalerConfig json.RawMessage }
	}
}

type trigger struct {
	Type     string
	Metadata struct{ Value, ContainerName, QueueName string }
}

// metric returns the HPA's metric for a trigger, or "" when the trigger does not parse.
func (t trigger) metric() string {
	percent := "type: Utilization, averageUtilization: " + t.Metadata.Value
	switch {
	case t.Metadata.ContainerName != "":
		return containerMetric(t.Metadata.ContainerName, percent)
	case t.Type == "cpu":
		return resourceMetric("cpu", percent)
	case t.Metadata.QueueName != "":
		identifier := "name: " + triggerMetric + ", selector: {matchLabels: {scaledobject.keda.sh/name: web}}"
		return externalMetric(identifier, averageValue(t.Metadata.Value))
	}
	return ""
}

func (k *scaler) annotation(name string) string {
	return k.Metadata.Annotations["autoscaling.keda.sh/"+name]
}

// hpa builds the HPA that KEDA makes. It fails when a trigger does not parse.
func (k *scaler) hpa() (built testbed.Object, ok bool) {
	var metrics []string
	for _, trigger := range k.Spec.Triggers {
		metrics = append(metrics, trigger.metric())
	}
	if slices.Contains(metrics, "") {
		return nil, false
	}
	spec := fmt.Sprintf("scaleTargetRef: {name: %s}, minReplicas: %d, maxReplicas: %d, %s",
		k.Spec.ScaleTargetRef.Name, max(1, k.Spec.MinReplicaCount), k.Spec.MaxReplicaCount, on(metrics...))
	const labels = `metadata: {labels: {app.kubernetes.io/managed-by: keda-operator, scaledobject.keda.sh/name: web}}`
	built = hpa(spec, named(theKEDAHPA.GetName()), ownedBy(theScaledObject), labels)
	if config := k.Spec.Advanced.HorizontalPodAutoscalerConfig; config != nil {
		built = merged(built, "spec: "+string(config))
	}
	if k.annotation("paused-scale-out") == "true" {
		built = merged(built, "spec: {"+neverGrows+"}")
	}
	return built, true
}

// reconcileKEDA acts once on the ScaledObject as it is now.
func reconcileKEDA(ctx context.Context, s *Instance) error {
	found, err := s.Cluster.Get(ctx, s.own(theScaledObject))
	if err != nil {
		return err
	}
	var k scaler
	if err := json.Unmarshal(must(found.MarshalJSON()), &k); err != nil {
		return err
	}
	deployments := s.Cluster.Client.Apps.Deployments(s.Name)
	scale, err := deployments.GetScale(ctx, k.Spec.ScaleTargetRef.Name, metav1.GetOptions{})
	wanted, parses := k.hpa()
	var next Step
	switch {
	case apierrors.IsNotFound(err):
		message := "ScaledObject doesn't have correct scaleTargetRef specification: " + err.Error()
		next = steps(checkFails(message), kedaWarns("ScaledObjectCheckFailed", message))
	case err != nil:
		return err
	case k.annotation("paused") == "true":
		next = steps(remove(theKEDAHPA), kedaReports(kedaReady, kedaPaused))
	case k.annotation("paused-replicas") != "":
		count := k.annotation("paused-replicas")
		next = steps(remove(theKEDAHPA), kedaScalesTo(count), kedaReports(kedaReady, kedaPaused))
	case !parses:
		message := "failed to ensure HPA is correctly created for ScaledObject: " + parseError
		next = steps(checkFails(message), scalerFails(parseError))
	default:
		queue := s.Cluster.Metrics.Answer(s.Name, triggerMetric)
		next = steps(applyAs(kedaManager, wanted), k.poll(queue, scale.Spec.Replicas))
	}
	return next(ctx, s)
}

// poll reads the queue, and takes the target to zero or from it.
func (k *scaler) poll(queue testbed.Answer, replicas int32) Step {
	switch {
	case queue.Error == adapterError:
		return steps(kedaReports(kedaFailing, kedaInactive), scalerFails(brokerError))
	case queue.Value == "0" && k.Spec.MinReplicaCount == 0:
		return steps(kedaReports(kedaReady, kedaInactive), kedaScalesTo("0"))
	case replicas == 0:
		return steps(kedaReports(kedaReady, kedaActive), kedaScalesTo("1"))
	}
	return kedaReports(kedaReady, kedaActive)
}

func kedaReports(conditions ...string) Step {
	return patchAs(kedaManager, theScaledObject, "status: {conditions: ["+strings.Join(conditions, ", ")+"]}")
}

func checkFails(message string) Step {
	return kedaReports(
		condition("Ready", "False", "ScaledObjectCheckFailed", message),
		condition("Active", "Unknown", "UnknownState", "ScaledObject check failed"))
}

func kedaScalesTo(count string) Step {
	return patchAs(kedaManager, theDeployment, "spec: {replicas: "+count+"}", "scale")
}

func scalerFails(message string) Step { return kedaWarns("KEDAScalerFailed", message) }

// kedaWarns writes an event in the form of events.k8s.io, which has no count and no lastTimestamp.
func kedaWarns(reason, message string) Step {
	return func(ctx context.Context, s *Instance) error {
		about, err := s.Cluster.Get(ctx, s.own(theScaledObject))
		if err != nil {
			return err
		}
		event := &corev1.Event{
			ObjectMeta: metav1.ObjectMeta{GenerateName: "web."},
			InvolvedObject: corev1.ObjectReference{
				APIVersion: about.GetAPIVersion(), Kind: about.GetKind(),
				Namespace: s.Name, Name: about.GetName(), UID: about.GetUID(),
			},
			Type: corev1.EventTypeWarning, Reason: reason, Action: reason, Message: message,
			EventTime: metav1.NowMicro(), ReportingController: kedaManager, ReportingInstance: kedaManager,
		}
		_, err = s.Cluster.Client.Core.Events(s.Name).Create(ctx, event, metav1.CreateOptions{})
		return err
	}
}

// queueHolds sets what the trigger reads, and has KEDA act on it.
func queueHolds(length string) Step { return steps(answer(triggerMetric, length), reconcileKEDA) }

// editScaler changes the ScaledObject, and has KEDA act on it.
func editScaler(text string) Step { return steps(patch(theScaledObject, text), reconcileKEDA) }

// pauseAnnotation is a patch that sets one of KEDA's four.
func pauseAnnotation(annotation, value string) string {
	return fmt.Sprintf("metadata: {annotations: {autoscaling.keda.sh/%s: %q}}", annotation, value)
}

// setOperatorPod puts the pod of KEDA's operator in a state. It runs beside the adapter's Service, as in any install.
func setOperatorPod(ctx context.Context, cluster *testbed.Cluster, state testbed.PodState) error {
	const namespace = "kube-system"
	operator := deployment("keda-operator", replicas(1), pod("containers: [{name: keda-operator}]"))
	operator.SetNamespace(namespace)
	cluster.Kubelet.SetPodStates(namespace, testbed.PodStates{Rest: state})
	if err := cluster.Apply(ctx, "helm", operator); err != nil {
		return err
	}
	return testbed.Poll(ctx, waitLimit, func() error {
		pods := cluster.Kubelet.Pods(namespace)
		if len(pods) == 0 || testbed.StateOf(pods[0]) != state {
			return fmt.Errorf("KEDA's operator is not %s", state)
		}
		return nil
	})
}
