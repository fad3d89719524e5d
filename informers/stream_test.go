package informers

import (
	"encoding/binary"
	"net/http"
	"net/http/httptest"
	"path"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"hpa-doctor/internal/fixture"
	"hpa-doctor/internal/testbed"
)

var endOfList = metav1.ObjectMeta{
	ResourceVersion: "9", Annotations: map[string]string{metav1.InitialEventsAnnotationKey: "true"},
}

// streamingServer streams lists as protobuf, as servers do from 1.34, and refuses everything else.
func streamingServer(t *testing.T, s *fixture.Service) *httptest.Server {
	lists := map[string][]runtime.Object{
		"horizontalpodautoscalers": {s.HPA, &autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: endOfList}},
		"deployments":              {s.Deployment, &appsv1.Deployment{ObjectMeta: endOfList}},
		"pods":                     {s.Pods[0], s.Pods[1], &corev1.Pod{ObjectMeta: endOfList}},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		list := lists[path.Base(r.URL.Path)]
		if list == nil || r.URL.Query().Get("sendInitialEvents") != "true" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Type", runtime.ContentTypeProtobuf+";stream=watch")
		for i, object := range list {
			event := metav1.WatchEvent{Type: string(apiwatch.Added)}
			event.Object.Raw = encode(t, object)
			if i == len(list)-1 {
				event.Type = string(apiwatch.Bookmark)
			}
			frame, _ := event.Marshal()
			_, _ = w.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(frame))), frame...))
		}
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	t.Cleanup(server.Close)
	return server
}

func TestStreamedListsReachTheSnapshot(t *testing.T) {
	s := fixture.New(fixture.Namespace, "web")
	w, err := Start(t.Context(), &rest.Config{Host: streamingServer(t, s).URL}, Options{ProbeInterval: time.Minute})
	testbed.Check(t, err)
	testbed.Eventually(t, 30*time.Second, func() error {
		if !w.SyncStatus().Current {
			return errLoading
		}
		return nil
	})
	if e := w.Cluster().Evidence(s.Key()); e == nil || len(e.Pods) != 2 || e.Target.Scale.Spec != 2 {
		t.Errorf("got %+v", e)
	}
	const missingRule = `forbidden: it needs a ClusterRole that allows list and watch on statefulsets in API group "apps"`
	for _, source := range w.SyncStatus().Sources {
		if source.Name == "pods" && !source.Up || source.Name == "statefulsets.apps" && source.Error != missingRule {
			t.Errorf("got %+v", source)
		}
	}
}
