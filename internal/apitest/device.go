package apitest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strconv"
	"strings"
	"testing"
)

// Device makes requests with one key.
type Device struct {
	T testing.TB
	// Send delivers a request.
	Send func(*http.Request) *http.Response
	// Key is empty to send none.
	Key, Game, Address string
	Header             http.Header
}

// Key stretches a short label into a device key.
func Key(label string) string { return fmt.Sprintf("%s-%032d", label, 0) }

// Device returns a device of game g, with the key for a label, or with none for "".
func (s *Server) Device(label string) *Device {
	d := &Device{T: s.T, Game: "g", Address: "192.0.2.1:1000", Header: http.Header{}, Send: func(r *http.Request) *http.Response {
		recorder := httptest.NewRecorder()
		s.ServeHTTP(recorder, r)
		return recorder.Result()
	}}
	if label != "" {
		d.Key = Key(label)
	}
	return d
}

// Reply is a reply that has been checked against the OpenAPI document.
type Reply struct {
	t       testing.TB
	request string
	Status  int
	Header  http.Header
	Body    []byte
}

// Do sends a request such as "GET me". A path that starts with / is outside the game.
func (d *Device) Do(request string, body ...string) Reply {
	d.T.Helper()
	return d.Stream(request, strings.NewReader(strings.Join(body, "")))
}

// Stream is Do with a body of any kind.
func (d *Device) Stream(request string, body io.Reader) Reply {
	d.T.Helper()
	method, path, _ := strings.Cut(request, " ")
	if !strings.HasPrefix(path, "/") {
		path = "/v1/games/" + d.Game + "/" + path
	}
	r := httptest.NewRequestWithContext(d.T.Context(), method, path, body)
	r.RemoteAddr, r.Header = d.Address, d.Header.Clone()
	if d.Key != "" {
		r.Header.Set("Authorization", "Bearer "+d.Key)
	}
	response := d.Send(r)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	Must(d.T, err)
	reply := Reply{d.T, request, response.StatusCode, response.Header, content}
	if err := checkContract(r, reply); err != nil {
		d.T.Errorf("%.100s: %v", request, err)
	}
	return reply
}

// Submit sends scores, each given as a JSON object.
func (d *Device) Submit(scores ...string) Reply {
	d.T.Helper()
	return d.Do("POST scores", `{"scores":[`, strings.Join(scores, ","), `]}`)
}

// Score sends one score, and wants it to be taken.
func (d *Device) Score(board string, score any) {
	d.T.Helper()
	d.Submit(fmt.Sprintf(`{"board":%q,"score":%v}`, board, score)).Has(`{"results":[{"error":null}]}`)
}

// TurnOnRecovery gives the player a new phrase, and returns it as a request's body.
func (d *Device) TurnOnRecovery() string {
	d.T.Helper()
	phrase := string(d.Do("POST phrases").Body)
	d.Do("PUT me/phrase", phrase).Has(`{"has_phrase":true}`)
	return phrase
}

// Has wants a 200 whose JSON has all of want. Lists must be as long, and null also matches a missing field.
func (r Reply) Has(want string, args ...any) Reply {
	r.t.Helper()
	return r.check(http.StatusOK, fmt.Sprintf(want, args...))
}

// Refused wants an error.
func (r Reply) Refused(status int, code string) Reply {
	r.t.Helper()
	return r.check(status, `{"error":{"code":"`+code+`"}}`)
}

// With is Has for any status.
func (r Reply) With(want string, args ...any) Reply {
	r.t.Helper()
	return r.check(r.Status, fmt.Sprintf(want, args...))
}

func (r Reply) check(status int, want string) Reply {
	r.t.Helper()
	var wanted any
	Must(r.t, json.Unmarshal([]byte(want), &wanted))
	if r.Status != status || !contains(r.Get(""), wanted) {
		r.t.Fatalf("%.100s:\n got %d %.3000s\nwant %d %.3000s", r.request, r.Status, r.Body, status, want)
	}
	return r
}

// Get returns the value at a path such as "entries.0.name", or nil.
func (r Reply) Get(path string) (value any) {
	r.t.Helper()
	Must(r.t, json.Unmarshal(r.Body, &value))
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		value = object[step]
		if i, err := strconv.Atoi(step); err == nil && i < len(list) {
			value = list[i]
		}
	}
	return value
}

// Text is Get for a string that must be there.
func (r Reply) Text(path string) string {
	r.t.Helper()
	text, isText := r.Get(path).(string)
	if !isText {
		r.t.Fatalf("%.100s: no text at %s in %d %.3000s", r.request, path, r.Status, r.Body)
	}
	return text
}

func contains(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, isObject := got.(map[string]any)
		for key, value := range want {
			isObject = isObject && contains(object[key], value)
		}
		return isObject
	case []any:
		list, isList := got.([]any)
		isList = isList && len(list) == len(want)
		for i, value := range want {
			isList = isList && contains(list[i], value)
		}
		return isList
	default:
		return reflect.DeepEqual(got, want)
	}
}
