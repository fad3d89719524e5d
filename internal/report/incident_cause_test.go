package report

import "testing"

func TestErrorsHaveOneCauseOnlyWithinTheirGroup(t *testing.T) {
	groups := []struct {
		certain bool
		errors  []string
	}{
		{true, []string{
			`Get "http://prometheus.monitoring:9090/api/v1/query?…": dial tcp 10.0.0.7:9090: connect: connection refused`,
			`failed to ensure HPA: Get "http://prometheus.monitoring:9090/api/v1/query": context deadline exceeded`,
			`Get "http://…@prometheus.monitoring:9090/x": dial tcp: lookup prometheus.monitoring: no such host`,
		}},
		{true, []string{`Get "http://thanos:9090/api/v1/query": dial tcp 10.0.0.8:9090: connect: connection refused`}},
		{true, []string{
			"connection to redis failed: dial tcp 10.0.0.9:6379: i/o timeout",
			"error getting list length: read tcp 10.1.0.4:41022->10.0.0.9:6379: read: connection reset by peer",
		}},
		{true, []string{"connection to redis failed: dial tcp 10.0.0.10:6379: i/o timeout"}},
		{true, []string{"dial tcp: lookup rabitmq on 10.96.0.10:53: no such host"}},
		{true, []string{
			"dial tcp: lookup redis.shop on 10.96.0.10:53: server misbehaving",
			`Get "https://sqs.example/q": dial tcp: lookup sqs.example on 10.96.0.10:53: read udp: i/o timeout`,
		}},
		{false, []string{
			"kafka: client has run out of available brokers to talk to: dial tcp 10.0.1.1:9092: connection refused",
			"kafka: client has run out of available brokers to talk to: dial tcp 10.0.1.2:9092: i/o timeout",
		}},
		{false, []string{
			"error requesting metrics endpoint: /a: api returned 503",
			"error requesting metrics endpoint: /orders/depth: api returned 503",
		}},
		{false, []string{"error requesting metrics endpoint: /a: api returned 401"}},
		{false, []string{
			"error when getting metric values metric:s0-prometheus encountered error",
			"error when getting metric values metric:s1-kafka-orders encountered error",
		}},
		{false, []string{`queue "api" not found`, `queue "mail" not found`, `queue "mail-2" not found`}},
		{false, []string{`error parsing prometheus metadata: missing required parameter "query" in [triggerMetadata]`}},
		{false, []string{`error parsing prometheus metadata: missing required parameter "threshold" in [triggerMetadata]`}},
		{false, []string{"bearer token=<empty> is required when bearer auth is enabled"}},
		{false, []string{"https://one.example/api answered 403"}},
		{false, []string{"https://two.example/api answered 403"}},
	}
	groupOf := map[Cause]int{}
	for i, group := range groups {
		want := CauseOfError(group.errors[0], "api", "mail")
		if earlier, seen := groupOf[want]; seen {
			t.Errorf("%q and %q have one cause, %+v", groups[earlier].errors[0], group.errors[0], want)
		}
		groupOf[want] = i
		for _, text := range group.errors {
			if got := CauseOfError(text, "api", "mail"); got != want || got.Certain != group.certain {
				t.Errorf("%q has the cause %+v, want %q, certain: %t", text, got, want.Key, group.certain)
			}
		}
	}
}

func TestAnHPAsNameIsAlsoAPlainWord(t *testing.T) {
	const text = "prometheus query api returned error. status: 503"
	if named, other := CauseOfError(text, "api"), CauseOfError(text, "web"); named != other {
		t.Errorf("got %+v and %+v", named, other)
	}
}
