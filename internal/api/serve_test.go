package api_test

import (
	"context"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/savestone/savestone/internal/api"
	"github.com/savestone/savestone/internal/apitest"
)

// pipes is a listener with no network, on which fake time can pass.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Accept() (net.Conn, error) {
	if connection, open := <-p; open {
		return connection, nil
	}
	return nil, net.ErrClosed
}

func TestSlowClientsAreCutOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, listener := apitest.New(t, ""), make(pipes)
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() { stopped <- api.Serve(ctx, listener, s, s.Options.Log) }()
		upload := "PUT /v1/games/g/saves/main?version=a:1 HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer " + apitest.Key("a")
		for _, c := range []struct {
			sent, reply string
			cutAfter    time.Duration
		}{
			{upload, "", 10 * time.Second},
			{upload + "\r\nContent-Length: 100\r\n\r\nhalf", "too_slow", 30 * time.Second},
			{upload + "\r\nContent-Length: 1048576\r\n\r\nhalf", "too_slow", 94 * time.Second},
		} {
			client, server := net.Pipe()
			listener <- server
			began := time.Now()
			_, _ = io.WriteString(client, c.sent)
			reply, _ := io.ReadAll(client)
			if waited := time.Since(began).Truncate(time.Second); waited != c.cutAfter || !strings.Contains(string(reply), c.reply) {
				t.Errorf("cut off after %v with %q", waited, reply)
			}
		}
		s.Device("a").Do("GET saves").Has(`{"saves":[]}`)
		stop()
		apitest.Must(t, <-stopped)
	})
}
