package testbed

import (
	"bytes"
	"encoding/json"
	"os"
	"time"
)

const (
	auditPolicyFile = "audit-policy.yaml"
	auditLogFile    = "audit.log"

	// The administrator and the controllers are left out: they make nearly all requests.
	auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- {level: None, userGroups: ["system:masters", "system:serviceaccounts:kube-system"]}
- {level: Metadata}
`
)

// Request is one call that the API server answered, refused or passed on to a metrics API.
type Request struct {
	// Verb is as in RBAC: get, list, watch, create and so on.
	Verb string
	URI  string
	// Group, Resource and Namespace are empty for discovery and health checks.
	Group, Resource, Namespace string
	Code                       int
	Received                   time.Time
}

// Requests returns every call made so far by an account, from the API server's audit log.
func (c *Cluster) Requests(account Account) ([]Request, error) {
	log, err := os.ReadFile(c.path(auditLogFile))
	if err != nil {
		return nil, err
	}
	var requests []Request
	seen := map[string]bool{} // a watch is logged as it starts and as it ends
	for line := range bytes.Lines(log) {
		var event struct {
			AuditID, Verb, RequestURI string
			User                      struct{ Username string }
			ObjectRef                 struct{ APIGroup, Resource, Namespace string }
			ResponseStatus            struct{ Code int }
			RequestReceivedTimestamp  time.Time
		}
		// A line that does not parse is still being written.
		if json.Unmarshal(line, &event) != nil || event.User.Username != account.User || seen[event.AuditID] {
			continue
		}
		seen[event.AuditID] = true
		requests = append(requests, Request{
			Verb: event.Verb, URI: event.RequestURI,
			Code: event.ResponseStatus.Code, Received: event.RequestReceivedTimestamp,
			Group: event.ObjectRef.APIGroup, Resource: event.ObjectRef.Resource, Namespace: event.ObjectRef.Namespace,
		})
	}
	return requests, nil
}
