package informers

import (
	"errors"
	"fmt"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// statusCode returns the HTTP status behind an error, or 0 if the server gave no answer.
func statusCode(err error) int {
	var answer apierrors.APIStatus
	if errors.As(err, &answer) {
		return int(answer.Status().Code)
	}
	return 0
}

// isTransient reports whether the same request may well work in a moment.
func isTransient(err error) bool {
	switch statusCode(err) {
	case 0, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable:
		return true
	}
	return false
}

// explainedError says what to do about the server's error, in place of its words.
type explainedError struct {
	advice string
	cause  error
}

func (e explainedError) Error() string { return e.advice }
func (e explainedError) Unwrap() error { return e.cause }

// explain names the RBAC rule that a refusal lacks, and says what other common failures mean.
func explain(err error, verbs string, resource schema.GroupResource, namespace string) error {
	switch {
	case apierrors.IsNotFound(err) && resource.Group == "autoscaling":
		return explainedError{"the server does not serve autoscaling/v2: hpa-doctor needs Kubernetes 1.23 or later", err}
	case apierrors.IsForbidden(err):
		role := "a ClusterRole"
		if namespace != "" {
			role = "a Role in namespace " + namespace
		}
		rule := fmt.Sprintf("%s on %s in API group %q", verbs, resource.Resource, resource.Group)
		return explainedError{fmt.Sprintf("forbidden: it needs %s that allows %s", role, rule), err}
	}
	return explainThrottling(err)
}

func explainThrottling(err error) error {
	if apierrors.IsTooManyRequests(err) {
		return explainedError{"throttled: the server answers 429 Too Many Requests, and hpa-doctor is backing off", err}
	}
	return err
}
