package api

import (
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/player"
	"github.com/savestone/savestone/internal/ratelimit"
)

// call is one request.
type call struct {
	*server
	w      http.ResponseWriter
	r      *http.Request
	caller player.Caller
}

// A streamer is a reply that writes itself.
type streamer func(http.ResponseWriter) error

func (c *call) serve(route route) {
	reply, err := c.run(route)
	if err != nil {
		c.refuse(err)
		return
	}
	stream, streams := reply.(streamer)
	if !streams {
		c.reply(http.StatusOK, reply)
		return
	}
	if err := stream(c.w); err != nil {
		c.log(fault.New(fault.Internal, "a reply was cut short"), err)
		// The status has gone out, so only a broken connection can tell the client.
		panic(http.ErrAbortHandler)
	}
}

func (c *call) run(route route) (reply any, err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("panic: %v\n%s", recovered, debug.Stack())
		}
	}()
	if route.key == outsideGames {
		return route.handle(c)
	}
	keyErr := c.readKey(route.key)
	client := ratelimit.Client{Key: c.caller.Key}
	if c.Limits != nil {
		client.Address = c.Proxies.Address(c.r)
		// A write may run twice, and must be counted once.
		c.caller.Admit = sync.OnceValue(func() error { return c.Limits.NewPlayer(client) })
	}
	if err := c.Limits.Request(client, 1+route.extraCost); err != nil {
		return nil, err
	}
	if err := c.DB.CatchUp(); err != nil {
		return nil, err
	}
	if c.caller.Game, err = c.Games.Game(c.r.Context(), c.r.PathValue("game")); err != nil {
		return nil, err
	}
	switch {
	case keyErr != nil:
		return nil, keyErr
	case route.guess:
		err = c.Limits.Guess(client, func() error { reply, err = route.handle(c); return err })
		return reply, err
	default:
		return route.handle(c)
	}
}

func (c *call) readKey(use keyUse) (err error) {
	header := c.r.Header.Get("Authorization")
	if use == keyIgnored || use == keyOptional && header == "" {
		return nil
	}
	scheme, key, _ := strings.Cut(header, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return errKeyRequired()
	}
	c.caller.Key, err = player.ParseKey(strings.TrimSpace(key))
	return err
}

func errKeyRequired() error {
	return fault.New(fault.KeyRequired, "this needs the device's key; send the header `Authorization: Bearer KEY`, where KEY is a random UUID that the device keeps")
}
