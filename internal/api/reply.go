package api

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/player"
	"github.com/savestone/savestone/internal/save"
)

const defaultRetryAfter = 5 * time.Second

var statuses = map[fault.Code]int{
	fault.BadRequest:          http.StatusBadRequest,
	fault.KeyRequired:         http.StatusUnauthorized,
	fault.KeyInvalid:          http.StatusUnauthorized,
	fault.PhraseRequired:      http.StatusForbidden,
	fault.PhraseWrong:         http.StatusForbidden,
	fault.SupporterKeyRevoked: http.StatusForbidden,
	fault.SupporterKeyUnknown: http.StatusNotFound,
	fault.RunUnknown:          http.StatusNotFound,
	fault.RouteUnknown:        http.StatusNotFound,
	fault.GameUnknown:         http.StatusNotFound,
	fault.BoardUnknown:        http.StatusNotFound,
	fault.PeriodUnknown:       http.StatusNotFound,
	fault.PhraseUnknown:       http.StatusNotFound,
	fault.DeviceUnknown:       http.StatusNotFound,
	fault.SaveUnknown:         http.StatusNotFound,
	fault.MethodNotAllowed:    http.StatusMethodNotAllowed,
	fault.TooSlow:             http.StatusRequestTimeout,
	fault.NameTaken:           http.StatusConflict,
	fault.PhraseTaken:         http.StatusConflict,
	fault.SaveConflict:        http.StatusConflict,
	fault.DeviceLimit:         http.StatusConflict,
	fault.LastDevice:          http.StatusConflict,
	fault.SupporterKeyUsedUp:  http.StatusConflict,
	fault.KeyRevoked:          http.StatusGone,
	fault.TooLarge:            http.StatusRequestEntityTooLarge,
	fault.QuotaExceeded:       http.StatusRequestEntityTooLarge,
	fault.RateLimited:         http.StatusTooManyRequests,
	fault.Internal:            http.StatusInternalServerError,
	fault.StorageFull:         http.StatusServiceUnavailable,
	fault.Unavailable:         http.StatusServiceUnavailable,
}

func statusOf(code fault.Code) int {
	if status, found := statuses[code]; found {
		return status
	}
	return http.StatusUnprocessableEntity
}

type errorJSON struct {
	Code        fault.Code    `json:"code"`
	Message     string        `json:"message"`
	Retryable   bool          `json:"retryable"`
	Suggestions []string      `json:"suggestions,omitzero"`
	Current     *revisionJSON `json:"current,omitzero"`
	Yours       *revisionJSON `json:"yours,omitzero"`
}

func errorToJSON(refusal *fault.Error) *errorJSON {
	out := &errorJSON{Code: refusal.Code, Message: refusal.Message, Retryable: refusal.Code.Retryable()}
	switch details := refusal.Details.(type) {
	case player.Suggestions:
		out.Suggestions = details
	case save.Conflict:
		out.Current, out.Yours = revisionToJSON(details.Current), revisionToJSON(details.Yours)
	}
	return out
}

func (c *call) refuse(err error) {
	refusal := fault.As(err)
	switch {
	case errors.Is(err, context.Canceled):
		refusal = fault.New(fault.TooSlow, "the connection closed before the reply was ready; send the request again")
	case refusal == nil:
		refusal = fault.New(fault.Internal, "the server failed; try again, and if it keeps failing, its log has the cause")
		c.log(refusal, err)
	default:
		c.log(refusal, refusal.Cause)
	}
	status := statusOf(refusal.Code)
	if status == http.StatusUnauthorized {
		c.w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if refusal.Code.Retryable() {
		wait := refusal.RetryAfter
		if wait == 0 {
			wait = defaultRetryAfter
		}
		c.w.Header().Set("Access-Control-Expose-Headers", "Retry-After")
		c.w.Header().Set("Retry-After", strconv.Itoa(int(wait.Seconds())))
	}
	c.reply(status, map[string]any{"error": errorToJSON(refusal)})
}

// log names the route and the code, and never the path or the message, where a misplaced key could show.
func (c *call) log(refusal *fault.Error, cause error, more ...any) {
	level, event, allowance := slog.LevelInfo, "refused", c.refusalsLogged
	if statusOf(refusal.Code) >= http.StatusInternalServerError {
		level, event, allowance = slog.LevelError, "failed", c.failuresLogged
	}
	if !allowance.Allow() {
		return
	}
	details := append([]any{"code", refusal.Code, "route", c.r.Pattern}, more...)
	if c.caller.Game != nil {
		details = append(details, "game", c.caller.Game.ID)
	}
	if cause != nil {
		details = append(details, "cause", cause)
	}
	c.Log.Log(c.r.Context(), level, event, details...)
}

var (
	jsonType = []string{"application/json"}
	buffers  = sync.Pool{New: func() any { return new(bytes.Buffer) }}
)

func (c *call) reply(status int, body any) {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	if err := json.MarshalWrite(buffer, body, json.Deterministic(true)); err != nil {
		c.refuse(err)
		return
	}
	buffer.WriteByte('\n')
	c.w.Header()["Content-Type"] = jsonType
	c.w.Header()["Content-Length"] = []string{strconv.Itoa(buffer.Len())}
	c.w.WriteHeader(status)
	_, _ = c.w.Write(buffer.Bytes()) // a client that has gone will ask again
}

// orNull shows a zero value as null.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// mapped converts each item of a list.
func mapped[From, To any](items []From, convert func(From) To) []To {
	out := make([]To, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}
