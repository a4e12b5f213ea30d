package ratelimit

import (
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// Proxies finds a request's address, believing X-Forwarded-For only from the networks that it trusts.
type Proxies struct {
	Trusted []netip.Prefix
	Log     *slog.Logger
	warned  sync.Once
}

// Address returns the nearest sender that is not a trusted proxy. All that lies beyond it could be forged.
func (p *Proxies) Address(r *http.Request) netip.Addr {
	address := parseAddress(r.RemoteAddr)
	forwarded := r.Header["X-Forwarded-For"]
	if forwarded == nil {
		return address
	}
	if !p.trusts(address) && (address.IsLoopback() || address.IsPrivate()) {
		p.warned.Do(func() {
			p.Log.Warn("a proxy is not trusted, so all players behind it share one address's rate limits; name it in --trusted-proxies", "proxy", address)
		})
	}
	for _, hop := range slices.Backward(strings.Split(strings.Join(forwarded, ","), ",")) {
		sender := parseAddress(strings.TrimSpace(hop))
		if !p.trusts(address) || !sender.IsValid() {
			break
		}
		address = sender
	}
	return address
}

func (p *Proxies) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(p.Trusted, func(network netip.Prefix) bool { return network.Contains(address) })
}

func parseAddress(text string) netip.Addr {
	withPort, err := netip.ParseAddrPort(text)
	address := withPort.Addr()
	if err != nil {
		address, _ = netip.ParseAddr(text)
	}
	return address.Unmap().WithZone("")
}
