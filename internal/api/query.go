package api

import (
	"net/url"

	"github.com/savestone/savestone/internal/fault"
)

// parameters reads a query string, and remembers its first mistake.
type parameters struct {
	values url.Values
	err    error
}

func (c *call) parameters() *parameters {
	values, err := url.ParseQuery(c.r.URL.RawQuery)
	p := &parameters{values: values}
	if err != nil {
		p.fail(fault.New(fault.BadRequest, "the query cannot be read (%v); percent-encode each value", err))
	}
	return p
}

func (p *parameters) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

// text returns "" for a parameter that is absent or empty.
func (p *parameters) text(name string) string {
	if len(p.values[name]) > 1 {
		p.fail(fault.New(fault.BadRequest, "%s is given more than once; give it once", name))
	}
	return p.values.Get(name)
}

func (p *parameters) optionalInteger(name string) *int64 {
	text := p.text(name)
	if text == "" {
		return nil
	}
	value, err := parseInteger(name, text)
	p.fail(err)
	return &value
}

func (p *parameters) integer(name string, fallback, least, most int) int {
	value := p.optionalInteger(name)
	if value == nil {
		return fallback
	}
	if *value < int64(least) || *value > int64(most) {
		p.fail(fault.New(fault.BadRequest, "%s is %d; give a number from %d to %d", name, *value, least, most))
	}
	return int(*value)
}
