package snapshot

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// API is one of the three metrics APIs.
type API uint8

// The metrics APIs.
const (
	ResourceAPI API = iota
	CustomAPI
	ExternalAPI
)

// APIs lists the metrics APIs.
var APIs = [...]API{ResourceAPI, CustomAPI, ExternalAPI}

// Group returns the API's group.
func (a API) Group() string {
	return [...]string{"metrics.k8s.io", "custom.metrics.k8s.io", "external.metrics.k8s.io"}[a]
}

// Versions lists the versions that the HPA controller can use, best first.
func (a API) Versions() []string {
	if a == CustomAPI {
		return []string{"v1beta2", "v1beta1"}
	}
	return []string{"v1beta1"}
}

// APIService is the registration of one version of a metrics API.
type APIService struct {
	Name string
	// Service is zero when unknown, as when the state comes from discovery.
	Service   Key
	Available Condition
}

// IsKEDA reports whether KEDA's adapter is known to be behind it. It may be called on nil.
func (s *APIService) IsKEDA() bool {
	if s == nil {
		return false
	}
	renamed := strings.HasSuffix(s.Service.Name, "operator-metrics-apiserver")
	return renamed || strings.Contains(s.Service.String(), "keda")
}

// APIState is what is known of a metrics API.
type APIState struct {
	Known bool
	// Service is nil when no version that the controller uses is registered.
	Service *APIService
}

// Available reports whether the API is known to be up.
func (s APIState) Available() bool { return s.Service != nil && s.Service.Available.True() }

type rawAPIService struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Group   string `json:"group"`
		Service struct {
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
		} `json:"service"`
	} `json:"spec"`
	Status struct {
		Conditions []rawCondition `json:"conditions"`
	} `json:"status"`
}

func trimAPIService(in *rawAPIService) *APIService {
	if !slices.ContainsFunc(APIs[:], func(api API) bool { return api.Group() == in.Spec.Group }) {
		return nil
	}
	available := findCondition(in.Status.Conditions, "Available")
	return &APIService{Name: in.Metadata.Name, Service: Key(in.Spec.Service), Available: available}
}

// Source implements Object.
func (*APIService) Source() Source { return APIServices }
