package prom

import (
	"compress/gzip"
	"io"
	"net/http"
)

// transport asks for whole answers, and keeps the status of a failure, which the client library drops.
type transport struct {
	next http.RoundTripper
	// onlyGet is for the API server's proxy, where a POST takes the right to create.
	onlyGet     bool
	asksForGzip bool
}

// RoundTrip implements http.RoundTripper.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	isPost := request.Method == http.MethodPost
	if isPost && t.onlyGet { // the client library then sends a GET
		_ = request.Body.Close()
		return &http.Response{StatusCode: http.StatusMethodNotAllowed, Body: http.NoBody, Request: request}, nil
	}
	response, err := t.next.RoundTrip(t.prepared(request))
	if err == nil && response.Header.Get("Content-Encoding") == "gzip" {
		err = unzip(response)
	}
	if err != nil {
		return nil, err
	}
	switch response.StatusCode {
	case http.StatusBadRequest, http.StatusUnprocessableEntity: // the query API's own refusals
		return response, nil
	case http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusNotImplemented:
		if isPost {
			return response, nil
		}
	}
	if response.StatusCode < http.StatusBadRequest {
		return response, nil
	}
	defer response.Body.Close()
	return nil, statusErrorOf(response)
}

// prepared tells Thanos to give raw samples, and all of them or none. Other servers ignore that.
func (t *transport) prepared(request *http.Request) *http.Request {
	request = request.Clone(request.Context())
	query := request.URL.Query()
	query.Set("partial_response", "false")
	query.Set("max_source_resolution", "0s")
	request.URL.RawQuery = query.Encode()
	if t.asksForGzip {
		request.Header.Set("Accept-Encoding", "gzip")
	}
	return request
}

func unzip(response *http.Response) error {
	plain, err := gzip.NewReader(response.Body)
	if err != nil {
		_ = response.Body.Close()
		return err
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{plain, response.Body}
	return nil
}
