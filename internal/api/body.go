package api

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/number"
)

const (
	maxSmallBody = 16 << 10
	// A large transfer gets longer than the server's timeouts, down to this speed.
	slowestBytesPerSecond = 16 << 10
)

// body returns the request's body, which fails once it passes limit.
func (c *call) body(limit int64) (io.Reader, error) {
	if c.r.ContentLength > limit {
		return nil, errTooLarge(limit)
	}
	if encoding := c.r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return nil, fault.New(fault.BadRequest, "the server does not unpack a Content-Encoding; send the body as it is")
	}
	if c.r.ContentLength < 0 {
		c.allowTimeFor(limit)
	} else {
		c.allowTimeFor(c.r.ContentLength)
	}
	return http.MaxBytesReader(c.w, c.r.Body, limit), nil
}

func (c *call) allowTimeFor(bytes int64) {
	if bytes <= maxSmallBody {
		return
	}
	deadline := time.Now().Add(time.Duration(bytes/slowestBytesPerSecond) * time.Second)
	controller := http.NewResponseController(c.w)
	// These fail only where there is no connection, and so no deadline.
	_ = controller.SetReadDeadline(deadline.Add(readTimeout))
	_ = controller.SetWriteDeadline(deadline.Add(writeTimeout))
}

func errTooLarge(limit int64) error {
	return fault.New(fault.TooLarge, "the body is over this request's limit of %d bytes (%s); send less at a time", limit, humanize.IBytes(uint64(limit)))
}

func (c *call) readBytes(limit int64) ([]byte, error) {
	body, err := c.body(limit)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(body)
	return content, explainRead(err)
}

// readJSON reads an object into target. An empty body is an empty object.
func (c *call) readJSON(limit int64, target any, options ...json.Options) error {
	body, err := c.body(limit)
	if err != nil {
		return err
	}
	const byteOrderMark = "\ufeff"
	reader := bufio.NewReaderSize(body, 16)
	start, err := reader.Peek(len(byteOrderMark))
	switch {
	case len(start) == 0 && errors.Is(err, io.EOF):
		return nil
	case err != nil && !errors.Is(err, io.EOF):
		return explainRead(err)
	case string(start) == byteOrderMark:
		_, _ = reader.Discard(len(byteOrderMark))
	}
	return explainRead(json.UnmarshalRead(reader, target, options...))
}

// explainRead names what was wrong with a body, and never quotes it, since it may hold a phrase.
func explainRead(err error) error {
	if err == nil || fault.As(err) != nil {
		return err
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return errTooLarge(tooLarge.Limit)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return fault.New(fault.TooSlow, "the body took too long to arrive; send it again")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fault.New(fault.BadRequest, "the JSON is not valid at byte %d: %v", syntax.ByteOffset, syntax.Err)
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		if field := strings.TrimPrefix(string(wrong.JSONPointer), "/"); field != "" {
			return fault.New(fault.BadRequest, "%s must be a JSON %s", fault.Quote(field), wrong.GoType.Kind())
		}
		return fault.New(fault.BadRequest, "a JSON object was expected, such as {\"field\": \"value\"}")
	}
	return fault.New(fault.TooSlow, "the body was cut short; send it again")
}

func errMissing(field string) error {
	return fault.New(fault.BadRequest, "%q is missing; add it to the JSON object", field)
}

func isAbsent(raw jsontext.Value) bool { return len(raw) == 0 || raw.Kind() == 'n' }

// numberText returns a JSON number's digits, whether or not they are in quotes.
func numberText(raw jsontext.Value) string { return string(bytes.Trim(raw, `"`)) }

func parseInteger(field, text string) (int64, error) {
	value, err := number.Parse(text, 0)
	if err != nil {
		return 0, fault.New(fault.BadRequest, "%s is %s, which %v", field, fault.Quote(text), err)
	}
	return value, nil
}
