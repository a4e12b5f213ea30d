// Package api is the HTTP API. It translates requests and replies, and holds no rules.
package api

import (
	"log/slog"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/time/rate"

	"github.com/savestone/savestone/internal/app"
	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/ratelimit"
	"github.com/savestone/savestone/spec"
)

// Options is what the API needs besides the rules.
type Options struct {
	// Limits is nil for no rate limits.
	Limits  *ratelimit.Limits
	Proxies *ratelimit.Proxies
	Log     *slog.Logger
	// Stopping is closed to answer every held request at once.
	Stopping <-chan struct{}
}

type server struct {
	*app.App
	Options
	mux *http.ServeMux
	// A flood of refusals must not fill the disk with log lines, nor crowd out failures.
	refusalsLogged, failuresLogged *rate.Limiter
}

type keyUse int

const (
	keyRequired keyUse = iota
	keyOptional
	keyIgnored
	// outsideGames routes have no game, no key and no rate limit.
	outsideGames
)

type route struct {
	handle func(*call) (any, error)
	key    keyUse
	// guess is true where the request can test a secret.
	guess bool
	// extraCost is how many more plain requests this one counts as.
	extraCost int
}

type methods map[string]route

const gamePath = "/v1/games/{game}"

var routes = map[string]methods{
	"/healthz":      {"GET": {handle: getHealth, key: outsideGames}},
	"/openapi.json": {"GET": {handle: getOpenAPI, key: outsideGames}},

	gamePath + "/rules":                        {"GET": {handle: getRules, key: keyIgnored}},
	gamePath + "/scores":                       {"POST": {handle: postScores}},
	gamePath + "/boards/{board}":               {"GET": {handle: getBoard, key: keyOptional}},
	gamePath + "/boards/{board}/runs/{player}": {"GET": {handle: getRun, key: keyIgnored}},
	gamePath + "/ranks":                        {"GET": {handle: getRanks}},

	gamePath + "/me":                  {"GET": {handle: getMe}, "DELETE": {handle: deleteMe, guess: true}},
	gamePath + "/me/name":             {"PUT": {handle: putName}},
	gamePath + "/me/phrase":           {"PUT": {handle: putPhrase, guess: true}},
	gamePath + "/me/entitlements":     {"POST": {handle: postEntitlement, guess: true}},
	gamePath + "/me/export":           {"GET": {handle: getExport, extraCost: 49}},
	gamePath + "/me/devices":          {"GET": {handle: getDevices}},
	gamePath + "/me/devices/{device}": {"DELETE": {handle: deleteDevice, guess: true}},
	gamePath + "/phrases":             {"POST": {handle: postPhrase, key: keyIgnored}},
	gamePath + "/recovery/preview":    {"POST": {handle: postPreview, key: keyOptional, guess: true}},
	gamePath + "/recovery":            {"POST": {handle: postRecovery, guess: true}},

	gamePath + "/saves":               {"GET": {handle: getSaves}},
	gamePath + "/saves/{slot}":        {"GET": {handle: getSlot}, "PUT": {handle: putSave}, "DELETE": {handle: deleteSave}},
	gamePath + "/saves/{slot}/{hash}": {"GET": {handle: getSaveBytes}},
}

// New returns the API's handler.
func New(a *app.App, options Options) http.Handler {
	s := &server{
		App: a, Options: options, mux: http.NewServeMux(),
		refusalsLogged: rate.NewLimiter(rate.Every(time.Second), 100),
		failuresLogged: rate.NewLimiter(rate.Every(time.Second), 100),
	}
	for pattern, byMethod := range routes {
		s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.dispatch(w, r, byMethod) })
	}
	s.mux.HandleFunc("/", s.unknownRoute)
	return s
}

// The slices are shared, to save each request some allocations.
var everyReply = http.Header{
	"Access-Control-Allow-Origin": {"*"},
	"Cache-Control":               {"no-store"},
	"X-Content-Type-Options":      {"nosniff"},
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	maps.Copy(w.Header(), everyReply)
	switch {
	case r.Method == http.MethodOptions:
		answerPreflight(w, r)
	case path.Clean(r.URL.Path) != r.URL.Path || !strings.HasPrefix(r.URL.Path, "/"):
		s.unknownRoute(w, r) // the mux would redirect
	default:
		s.mux.ServeHTTP(w, r)
	}
}

func answerPreflight(w http.ResponseWriter, r *http.Request) {
	allowed := r.Header.Get("Access-Control-Request-Headers")
	if allowed == "" {
		allowed = "Authorization, Content-Type"
	}
	w.Header().Set("Access-Control-Allow-Headers", allowed)
	w.Header().Set("Access-Control-Allow-Methods", "GET, POST, PUT, DELETE")
	w.Header().Set("Access-Control-Max-Age", "86400")
}

func (s *server) unknownRoute(w http.ResponseWriter, r *http.Request) {
	c := &call{server: s, w: w, r: r}
	c.refuse(fault.New(fault.RouteUnknown, "there is nothing at this path; routes start with /v1/games/{game}/, and /openapi.json lists them"))
}

func (s *server) dispatch(w http.ResponseWriter, r *http.Request, byMethod methods) {
	c := &call{server: s, w: w, r: r}
	method := r.Method
	if method == http.MethodHead {
		method = http.MethodGet
	}
	if route, found := byMethod[method]; found {
		c.serve(route)
		return
	}
	allowed := strings.Join(slices.Sorted(maps.Keys(byMethod)), ", ")
	w.Header().Set("Allow", allowed)
	c.refuse(fault.New(fault.MethodNotAllowed, "this path does not take %s; use %s", fault.Quote(r.Method), allowed))
}

func getOpenAPI(*call) (any, error) { return jsontext.Value(spec.OpenAPI), nil }

func getHealth(c *call) (any, error) {
	writable, err := c.DB.Health(c.r.Context())
	return struct {
		Status   string `json:"status"`
		Writable bool   `json:"writable"`
	}{"ok", writable}, err
}
