package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"hpa-doctor/internal/report"
)

const (
	listChunkBytes = 32 << 10
	// chunkTimeout frees the limiter from a client that has stopped reading.
	chunkTimeout = 30 * time.Second
)

func (s *site) listHPAs(w http.ResponseWriter, r *http.Request) {
	f, err := parseFilter(r.URL.Query())
	if err != nil {
		writeJSONError(w, http.StatusBadRequest, err.Error())
		return
	}
	served := s.lists.run(r.Context(), func() {
		fleet := s.fleet()
		if !fleet.Ready {
			writeJSONError(w, http.StatusServiceUnavailable, notReady)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if err := streamList(w, fleet, f.apply(fleet)); err != nil {
			// The status has been sent. Only a broken connection tells the client that the list is cut short.
			panic(http.ErrAbortHandler)
		}
	})
	if !served {
		writeJSONError(w, http.StatusServiceUnavailable, tooBusy)
	}
}

// streamList writes reports of a fleet a chunk at a time, with one report on each line.
func streamList(w http.ResponseWriter, fleet *report.Fleet, hpas []*report.Report) error {
	var chunk bytes.Buffer
	send := func() error {
		deadline := time.Now().Add(chunkTimeout)
		_ = http.NewResponseController(w).SetWriteDeadline(deadline) // not every writer has deadlines
		_, err := chunk.WriteTo(w)
		return err
	}
	fmt.Fprintf(&chunk, `{"stale":%t,"asOf":%q,"hpas":[`+"\n", fleet.Stale, fleet.AsOf.UTC().Format(time.RFC3339))
	encoder := json.NewEncoder(&chunk)
	for i, hpa := range hpas {
		if i > 0 {
			chunk.WriteByte(',')
		}
		if err := encoder.Encode(hpa); err != nil {
			return err
		}
		if chunk.Len() >= listChunkBytes {
			if err := send(); err != nil {
				return err
			}
		}
	}
	chunk.WriteString("]}\n")
	return send()
}

// singleReport is a report with what the list says once, or leaves out.
type singleReport struct {
	*report.Report
	Timeline     []report.Event `json:"timeline"`
	WatchedSince time.Time      `json:"watchedSince,omitzero"`
	Stale        bool           `json:"stale"`
	AsOf         time.Time      `json:"asOf"`
}

func (s *site) getHPA(w http.ResponseWriter, r *http.Request) {
	fleet := s.fleet()
	if !fleet.Ready {
		writeJSONError(w, http.StatusServiceUnavailable, notReady)
		return
	}
	namespace, name := r.PathValue("namespace"), r.PathValue("name")
	hpa := fleet.Find(namespace, name)
	if hpa == nil {
		message := fmt.Sprintf("no HPA %s/%s among those that this instance watches", namespace, name)
		if fleet.Stale {
			message += ", when it last saw the cluster at " + timestamp(fleet.AsOf)
		}
		writeJSONError(w, http.StatusNotFound, message)
		return
	}
	writeJSON(w, http.StatusOK, singleReport{
		Report:       hpa,
		Timeline:     append([]report.Event{}, hpa.Timeline...),
		WatchedSince: hpa.WatchedSince.UTC().Truncate(time.Second),
		Stale:        fleet.Stale,
		AsOf:         fleet.AsOf.UTC().Truncate(time.Second),
	})
}

func unknownAPIRoute(w http.ResponseWriter, _ *http.Request) {
	writeJSONError(w, http.StatusNotFound, "no such route: use /api/v1/hpas or /api/v1/hpas/{namespace}/{name}")
}

func writeJSONError(w http.ResponseWriter, status int, message string) {
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", retryAfter)
	}
	writeJSON(w, status, map[string]string{"error": message})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		writeJSONError(w, http.StatusInternalServerError, err.Error())
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(text, '\n'))
}
