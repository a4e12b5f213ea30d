package api_test

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/savestone/savestone/internal/apitest"
	"github.com/savestone/savestone/internal/ratelimit"
)

func TestKeys(t *testing.T) {
	s := apitest.New(t, boards)
	d := s.Device("")
	d.Do("GET me").Refused(401, "key_required")
	d.Do("GET boards/arcade?around=me").Refused(401, "key_required")
	for _, d.Key = range []string{"short", strings.Repeat("a", 31), strings.Repeat("a", 129), strings.Repeat("a", 40) + "/"} {
		d.Do("GET me").Refused(401, "key_invalid")
		d.Submit(`{"board":"arcade","score":1}`).Refused(401, "key_invalid")
	}
	d.Key = "0b9c6a52-6d0e-4c5b-9f0a-3f1e2d4c5b6a"
	d.Do("GET me").Has(`{"player":null,"name":null,"has_phrase":false,"entitlements":[]}`)
	d.Do("GET saves").Has(`{"saves":[]}`)
	d.Do("GET saves/main").Has(`{"current":null,"history":[]}`)
	d.Do("GET me/export").Has(`{"player":null,"scores":[]}`)
	if holds, _ := s.DB.Contents(t.Context()); holds.Players != 0 {
		t.Error("a read made a player")
	}
	d.Score("arcade", 1)
	d.Do("GET me").Text("player")
}

func TestNames(t *testing.T) {
	s := apitest.New(t, boards)
	ada, other := s.Device("a"), s.Device("b")
	ada.Score("arcade", 1)
	other.Do("GET boards/arcade").Has(`{"entries":[{"name":null}]}`)
	ada.Do("PUT me/name", `{"name":"Ada"}`).Has(`{"name":"Ada"}`)
	ada.Do("PUT me/name", `{"name":"ADA"}`).Has(`{"name":"ADA"}`)
	other.Do("GET boards/arcade").Has(`{"entries":[{"name":"ADA"}]}`)

	taken := other.Do("PUT me/name", `{"name":"аda"}`).Refused(409, "name_taken")
	other.Do("GET me").Has(`{"player":null}`)
	for i := range 3 {
		suggested := taken.Text(fmt.Sprint("error.suggestions.", i))
		s.Device(fmt.Sprint(i)).Do("PUT me/name", `{"name":"`, suggested, `"}`).Has(`{"name":%q}`, suggested)
	}
	ada.Do("PUT me/name", `{"name":"Grace"}`)
	other.Do("PUT me/name", `{"name":"Ada"}`).Has(`{"name":"Ada"}`)
}

func TestSettingAndChangingAPhrase(t *testing.T) {
	s := apitest.New(t, boards)
	d, stranger := s.Device("a"), s.Device("b")
	first, second := d.Do("POST phrases").Text("phrase"), d.Do("POST phrases").Text("phrase")
	body := func(phrase, replaces string) string { return toJSON(object{"phrase": phrase, "replaces": replaces}) }
	stranger.Do("POST recovery/preview", body(first, "")).Refused(404, "phrase_unknown")
	for range 2 {
		d.Do("PUT me/phrase", body(first, "")).Has(`{"has_phrase":true}`)
	}
	stranger.Do("PUT me/phrase", body(first, "")).Refused(409, "phrase_taken")
	d.Do("PUT me/phrase", body(second, "")).Refused(403, "phrase_required")
	d.Do("PUT me/phrase", body(second, second)).Refused(403, "phrase_wrong")
	for range 2 {
		d.Do("PUT me/phrase", body(second, strings.ToLower(first))).Has(`{"has_phrase":true}`)
	}
	stranger.Do("POST recovery/preview", body(first, "")).Refused(404, "phrase_unknown")
	stranger.Do("POST recovery/preview", body(second, "")).Has(`{"player":%q}`, d.Do("GET me").Text("player"))
	stranger.Do("GET me").Has(`{"player":null}`)
}

func TestRecoveryFoldsInAPlayerWithNoPhrase(t *testing.T) {
	s := apitest.New(t, boards)
	old, fresh := s.Device("old"), s.Device("fresh")
	old.Submit(`{"board":"arcade","score":50}`, `{"board":"lap","score":70}`, `{"board":"coins","score":5,"id":"a"}`, `{"board":"mood","score":1}`)
	old.Do("PUT saves/main?version=old:9", "far along")
	old.Do("PUT saves/shared?version=old:1", "same bytes")
	phrase := old.TurnOnRecovery()
	s.Advance(time.Hour)
	fresh.Submit(`{"board":"arcade","score":20}`, `{"board":"lap","score":60}`, `{"board":"coins","score":7,"id":"b"}`, `{"board":"coins","score":5,"id":"a"}`, `{"board":"mood","score":2}`, `{"board":"stage.1","score":3}`)
	fresh.Do("PUT me/name", `{"name":"Newcomer"}`)
	justStarted := fresh.Do("PUT saves/main?version=fresh:1", "just started").Text("current.hash")
	onlyHere := fresh.Do("PUT saves/extra?version=fresh:1", "same bytes").Text("current.hash")

	for range 2 {
		fresh.Do("POST recovery", phrase).Has(`{"player":%q,"name":"Newcomer","saves":[
			{"slot":"extra","current":{"version":"fresh:1"}},{"slot":"main","current":{"version":"old:9"}},{"slot":"shared"}]}`, old.Do("GET me").Text("player"))
		fresh.Submit(`{"board":"coins","score":7,"id":"b"}`).Has(`{"results":[{"status":"kept"}]}`)
		old.Do("GET ranks").Has(`{"ranks":[{"score":50,"total":1},{"score":12,"total":1},{"score":60,"total":1},{"score":2,"total":1},{"score":3,"total":1}]}`)
		old.Do("GET boards/arcade").Has(`{"entries":[{"name":"Newcomer"}]}`)
		s.Restart()
	}
	autosave(old, "old", 10, 40)
	wantBytes(t, old, "main", justStarted, "just started")
	wantBytes(t, old, "extra", onlyHere, "same bytes")
}

func TestRecoveryMovesOnlyTheKeyOfAPlayerWithAPhrase(t *testing.T) {
	s := apitest.New(t, boards)
	first, second := s.Device("first"), s.Device("second")
	first.Score("arcade", 1)
	second.Score("arcade", 2)
	firstPhrase, secondPhrase := first.TurnOnRecovery(), second.TurnOnRecovery()
	second.Do("GET ranks").Has(`{"ranks":[{"score":2}]}`)
	second.Do("POST recovery", firstPhrase).Has(`{}`)
	second.Do("GET ranks").Has(`{"ranks":[{"score":1,"total":2}]}`)
	second.Do("POST recovery", secondPhrase).Has(`{}`)
	second.Do("GET ranks").Has(`{"ranks":[{"score":2}]}`)
}

func TestRevokingADevice(t *testing.T) {
	s := apitest.New(t, boards)
	stolen, mine := s.Device("stolen"), s.Device("mine")
	stolen.Score("arcade", 1)
	revoke := "DELETE me/devices/" + stolen.Do("GET me/devices").Text("devices.0.id")
	stolen.Do(revoke).Refused(409, "last_device")
	phrase := stolen.TurnOnRecovery()
	s.Advance(time.Hour)
	mine.Do("POST recovery", phrase)
	mine.Do("GET me/devices").Has(`{"devices":[{"current":false},{"current":true}]}`)
	mine.Do(revoke).Refused(403, "phrase_required")
	mine.Do(revoke, phrase).Has(`{"devices":[{"current":true}]}`)
	stolen.Do("GET me").Refused(410, "key_revoked")
	stolen.Submit(`{"board":"arcade","score":2}`).Refused(410, "key_revoked")
	stolen.Do("POST recovery", phrase).Refused(410, "key_revoked")
}

func TestExportAndErasure(t *testing.T) {
	s := apitest.New(t, boards)
	d, second, other := s.Device("a"), s.Device("b"), s.Device("c")
	other.Score("lap", 99)
	d.Submit(`{"board":"lap","score":61.5,"meta":[1]}`, `{"board":"coins","score":5,"id":"x"}`)
	d.Do("PUT me/name", `{"name":"Ada"}`)
	hash := d.Do("PUT saves/main?version=a:1", "hello").Text("current.hash")
	d.Do("DELETE saves/main?version=a:2")
	phrase := d.TurnOnRecovery()
	second.Do("POST recovery", phrase)
	s.Advance(30 * day)
	d.Do("GET me/export").Has(`{"name":"Ada","has_phrase":true,"devices":[{},{}],
		"scores":[{"board":"lap","score":61.5,"meta":[1]},{"board":"coins","period":"2026-W11","ids":["x"]}],
		"saves":[{"slot":"main","current":{"deleted":true},"history":[{"size":5}]}],"files":{%q:"aGVsbG8="}}`, hash)

	d.Do("DELETE me").Refused(403, "phrase_required")
	d.Do("DELETE me", `{"phrase":"wrong"}`).Refused(403, "phrase_wrong")
	d.Do("DELETE me", phrase).Has(`{"erased":true}`)
	for range 2 {
		second.Do("GET me").Refused(410, "key_revoked")
		d.Do("PUT saves/main?version=a:3", "late").Refused(410, "key_revoked")
		other.Do("GET boards/lap").Has(`{"total":1,"me":{"rank":1}}`)
		other.Do("POST recovery", phrase).Refused(404, "phrase_unknown")
		other.Do("PUT me/name", `{"name":"Ada"}`).Has(`{}`)
		s.Restart()
	}
	other.Do("DELETE me")
	s.Restart()
	if file, err := os.ReadFile(filepath.Join(s.Folder, "savestone.db")); err != nil || strings.Contains(string(file), "hello") {
		t.Errorf("the erased save is still in the file, or: %v", err)
	}
	unseen := s.Device("unseen")
	unseen.Do("DELETE me").Has(`{"erased":true}`)
	unseen.Submit(`{"board":"lap","score":50}`).Refused(410, "key_revoked")
}

func limited(t *testing.T) *apitest.Server {
	s := apitest.New(t, boards)
	s.Options.Limits = ratelimit.New(s.Now)
	s.Options.Proxies.Trusted = []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	s.Restart()
	return s
}

// allowed counts the requests that pass before a 429.
func allowed(request func(i int) apitest.Reply) int {
	for i := range 5000 {
		if reply := request(i); reply.Status == 429 {
			reply.With(`{"error":{"code":"rate_limited","retryable":true}}`)
			return i
		}
	}
	return -1
}

func TestOneDeviceCannotSpendAClassroomsShare(t *testing.T) {
	s := limited(t)
	noisy := s.Device("noisy")
	if n := allowed(func(int) apitest.Reply { return noisy.Do("POST recovery", `{"phrase":"guess"}`) }); n != 20 {
		t.Errorf("%d guesses were allowed", n)
	}
	if n := allowed(func(int) apitest.Reply { return noisy.Do("GET me") }); n != 200-21 {
		t.Errorf("%d more requests were allowed", n)
	}
	for i := range 35 {
		pupil, laptop := s.Device(fmt.Sprint("pupil", i)), s.Device(fmt.Sprint("laptop", i))
		pupil.Score("arcade", i)
		laptop.Do("POST recovery", `{"phrase":"typo"}`).Refused(422, "phrase_mistyped")
		laptop.Do("POST recovery", pupil.TurnOnRecovery()).Has(`{}`)
	}
	s.Advance(time.Second)
	noisy.Do("GET me").Has(`{}`)
}

func TestAddressesAreLimitedByPrefixAndCannotBeForged(t *testing.T) {
	s := limited(t)
	phrase := s.Device("owner").TurnOnRecovery()
	guess := func(address, forwarded, body string) apitest.Reply {
		d := s.Device("")
		d.Address = address
		d.Header.Set("X-Forwarded-For", forwarded)
		return d.Do("POST recovery/preview", body)
	}
	for name, sender := range map[string]func(i int) (address, forwarded string){
		"one IPv6 prefix": func(i int) (string, string) { return fmt.Sprintf("[2001:db8::%x]:1", i), "" },
		"a forged header": func(i int) (string, string) { return "192.0.2.7:1", fmt.Sprint("198.51.100.", i) },
		"forged via proxy": func(i int) (string, string) {
			return "10.0.0.1:1", fmt.Sprintf("198.51.100.%d, 192.0.2.8, 10.0.0.2", i)
		},
		"IPv4 seen as IPv6": func(i int) (string, string) { return []string{"192.0.2.9:1", "[::ffff:192.0.2.9]:1"}[i%2], "" },
	} {
		n := allowed(func(i int) apitest.Reply {
			address, forwarded := sender(i)
			return guess(address, forwarded, `{"phrase":"guess"}`)
		})
		if n != 60 {
			t.Errorf("%s: %d guesses were allowed", name, n)
		}
	}
	guess("192.0.2.7:1", "", phrase).Refused(429, "rate_limited")
	guess("10.0.0.1:1", "192.0.2.10", phrase).Has(`{}`)
	guess("[2001:db8:0:1::1]:1", "", phrase).Has(`{}`)
}

func TestNewPlayersAndRequestsAreLimitedByAddress(t *testing.T) {
	s := limited(t)
	if n := allowed(func(i int) apitest.Reply { return s.Device(fmt.Sprint(i)).Submit(`{"board":"arcade","score":1}`) }); n != 200 {
		t.Errorf("%d new players were allowed", n)
	}
	s.Device("0").Score("arcade", 2)
	if n := allowed(func(int) apitest.Reply { return s.Device("").Do("POST phrases") }); n != 2000-202 {
		t.Errorf("%d more requests were allowed", n)
	}
	s.Device("").Do("GET /healthz").Has(`{}`)
}
