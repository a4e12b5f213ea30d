package api_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/savestone/savestone/internal/apitest"
)

func hashOf(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func wantBytes(t *testing.T, d *apitest.Device, slot, hash, want string) {
	t.Helper()
	if got := d.Do("GET saves/" + slot + "/" + hash); string(got.Body) != want {
		t.Errorf("slot %s: got %d %.200s, want %.200s", slot, got.Status, got.Body, want)
	}
}

func wantKept(t *testing.T, d *apitest.Device, kept bool, contents ...string) {
	t.Helper()
	for _, content := range contents {
		if kept {
			wantBytes(t, d, "main", hashOf(content), content)
		} else {
			d.Do("GET saves/main/"+hashOf(content)).Refused(404, "save_unknown")
		}
	}
}

// autosave uploads "auto N" for each N, with the last writer in version counting.
func autosave(d *apitest.Device, version string, first, last int) {
	d.T.Helper()
	for n := first; n <= last; n++ {
		d.Do(fmt.Sprintf("PUT saves/main?version=%s:%d", version, n), fmt.Sprint("auto ", n)).Has(`{"status":"stored"}`)
	}
}

func TestEachKindOfUpload(t *testing.T) {
	d := apitest.New(t, "").Device("a")
	d.Do("PUT saves/main?version=b:1,a:1.0&saved_at=1e3&progress=0.5&summary=Ch.+1+%E2%9C%93", "one").Has(`{"status":"stored","current":{
		"version":"b:1,a:1","hash":%q,"size":3,"deleted":false,"saved_at":1000,"progress":0.5,"summary":"Ch. 1 ✓","received_at":%d}}`, hashOf("one"), apitest.Start.UnixMilli())
	for _, c := range [][4]string{
		{"b:1,a:1", "one", "unchanged", "b:1,a:1"},
		{"b:1,a:2", "two", "stored", "b:1,a:2"},
		{"b:1,a:1", "one", "outdated", "b:1,a:2"},
		{"a:1", "two", "unchanged", "b:1,a:2"},
		{"b:3,c:1", "two", "unchanged", "a:2,b:3,c:1"},
		{"a:2,b:3,c:1", "equal is no descendant", "", "a:2,b:3,c:1"},
		{"a:2,b:3,c:1", "equal is no descendant", "", "a:2,b:3,c:1"},
		{"b:1", "an ancestor never seen", "", "a:2,b:3,c:1"},
		{"d:1", "one", "", "a:2,b:3,c:1"},
		{"a:2,b:3,c:1,d:2", "one", "stored", "a:2,b:3,c:1,d:2"},
	} {
		reply := d.Do("PUT saves/main?version="+c[0], c[1])
		if c[2] == "" {
			reply.Refused(409, "save_conflict").With(`{"error":{"current":{"version":%q},"yours":{"version":%q,"hash":%q}}}`, c[3], c[0], hashOf(c[1]))
		} else {
			reply.Has(`{"status":%q,"current":{"version":%q}}`, c[2], c[3])
		}
		wantKept(t, d, true, c[1])
	}
	d.Do("GET saves/main?version=a:2").Has(`{"descends":true,"history":[{"version":"d:1"},{"version":"b:1"},{"size":22},{"size":3},{"version":"b:1,a:1"}]}`)
	d.Do("GET saves/main?version=a:3").Has(`{"descends":false}`)
	d.Do("GET saves/other/"+hashOf("one")).Refused(404, "save_unknown")
}

func TestATombstoneIsARevision(t *testing.T) {
	d := apitest.New(t, "").Device("a")
	d.Do("PUT saves/main?version=a:1", "one")
	d.Do("DELETE saves/main?version=b:1").Refused(409, "save_conflict").With(`{"error":{"yours":{"deleted":true}}}`)
	d.Do("DELETE saves/main?version=a:2").Has(`{"status":"stored","current":{"deleted":true,"size":0}}`)
	d.Do("DELETE saves/main?version=a:2").Has(`{"status":"unchanged"}`)
	d.Do("GET saves").Has(`{"saves":[{"slot":"main","current":{"deleted":true}}]}`)
	d.Do("PUT saves/main?version=a:1", "one").Has(`{"status":"outdated"}`)
	d.Do("PUT saves/main?version=c:1", "fresh").Refused(409, "save_conflict")
	d.Do("PUT saves/main?version=a:3", "back").Has(`{"status":"stored"}`)
	d.Do("DELETE saves/main?version=a:2").Has(`{"status":"outdated"}`)
	wantKept(t, d, true, "one")
}

func TestOfTwoConcurrentUploadsOneIsCurrentAndBothAreKept(t *testing.T) {
	d := apitest.New(t, "").Device("a")
	version := "base:1"
	d.Do("PUT saves/main?version="+version, "base")
	for round := range 25 {
		var replies [2]apitest.Reply
		var uploads sync.WaitGroup
		sides := []string{fmt.Sprint("left", round), fmt.Sprint("right", round)}
		for i, side := range sides {
			uploads.Go(func() { replies[i] = d.Do("PUT saves/main?version="+version+","+side+":1", side) })
		}
		uploads.Wait()
		winner := 0
		if replies[1].Status == 200 {
			winner = 1
		}
		version = replies[winner].Has(`{"status":"stored"}`).Text("current.version")
		replies[1-winner].Refused(409, "save_conflict")
		d.Do("GET saves/main").Has(`{"current":{"hash":%q}}`, hashOf(sides[winner]))
		wantKept(t, d, true, sides...)
	}
}

func TestBothSidesOfAConflictAreKeptForThirtyDays(t *testing.T) {
	s := apitest.New(t, "")
	d := s.Device("a")
	autosave(d, "a", 1, 3)
	for _, n := range []int{1, 3, 2} {
		d.Do(fmt.Sprint("PUT saves/main?version=b:", n), fmt.Sprint("lost ", n)).Refused(409, "save_conflict")
	}
	d.Do("PUT saves/main?version=b:3", "lost by a clone").Refused(409, "save_conflict")
	autosave(d, "a", 4, 20)
	s.Advance(30*day - time.Second)
	autosave(d, "a", 21, 40)
	wantKept(t, d, true, "auto 3", "lost 3", "lost by a clone")
	wantKept(t, d, false, "lost 1", "lost 2", "auto 2")
	s.Advance(time.Second)
	autosave(d, "a", 41, 41)
	wantKept(t, d, false, "auto 3", "lost 3")
}

func TestABurstOfAutosavesCannotPushOutTheLastGoodSave(t *testing.T) {
	s := apitest.New(t, "")
	d := s.Device("a")
	autosave(d, "a", 1, 5)
	s.Advance(90 * day)
	autosave(d, "a", 6, 30)
	s.Advance(13 * day)
	autosave(d, "a", 31, 60)
	wantKept(t, d, true, "auto 5", "auto 30", "auto 50", "auto 60")
	wantKept(t, d, false, "auto 4", "auto 6", "auto 49")
	s.Advance(day)
	autosave(d, "a", 61, 61)
	wantKept(t, d, false, "auto 5")
}

func TestQuotaEvictsHistoryAndNothingElse(t *testing.T) {
	s := apitest.New(t, "[saves]\nmax_bytes = 10\nquota_bytes = 40\nmax_slots = 3")
	d := s.Device("a")
	content := func(letter string) string { return strings.Repeat(letter, 10) }
	d.Do("PUT saves/second?version=a:1", content("s"))
	for n, letter := range []string{"a", "b", "c", "d", "e"} {
		d.Do(fmt.Sprint("PUT saves/main?version=a:", n+1), content(letter)).Has(`{"status":"stored"}`)
	}
	wantKept(t, d, true, content("a"), content("d"), content("e"))
	for _, writer := range []string{"w", "x", "y"} {
		d.Do("PUT saves/main?version="+writer+":1", content(writer)).Refused(409, "save_conflict")
	}
	d.Do("PUT saves/main?version=z:1", content("z")).Refused(413, "quota_exceeded")
	wantKept(t, d, false, content("z"))
	for n, letter := range []string{"f", "g", "h", "i"} {
		d.Do(fmt.Sprint("PUT saves/main?version=a:5,z:", n+2), content(letter)).Has(`{"status":"stored"}`)
	}
	wantKept(t, d, true, content("e"), content("w"), content("x"), content("y"), content("i"))
	wantBytes(t, d, "second", hashOf(content("s")), content("s"))

	s.Apply("g", "[saves]\nmax_bytes = 10\nquota_bytes = 20")
	d.Do("PUT saves/third?version=a:1", "t").Refused(413, "quota_exceeded")
	s.Apply("g", "[saves]\nmax_slots = 2")
	d.Do("PUT saves/third?version=a:1", "t").Refused(413, "quota_exceeded")
	d.Do("DELETE saves/second?version=a:2").Has(`{"status":"stored"}`)
	d.Do("PUT saves/third?version=a:1", "t").Has(`{"status":"stored"}`)
}

func TestVersionsStayShortAndKeepTheirMeaning(t *testing.T) {
	d := apitest.New(t, "").Device("a")
	version, early := "first:1", ""
	for n := range 200 {
		version = d.Do(fmt.Sprintf("PUT saves/main?version=%s,w%d:1", version, n), fmt.Sprint(n)).Has(`{"status":"stored"}`).Text("current.version")
		if strings.Count(version, ",") >= 64 {
			t.Fatalf("the version has grown to %s", version)
		}
		if n == 70 {
			early = version
		}
	}
	for has, descends := range map[string]bool{"first:1": true, "w3:1,w150:1": true, early: true, "w3:2": false, early + ",other:1": false, version: false} {
		d.Do("GET saves/main?version="+has).Has(`{"descends":%v}`, descends)
	}
	d.Do("PUT saves/main?version="+version+",w3:1", "covered already").Refused(409, "save_conflict")
	d.Do("PUT saves/main?version="+version+",w3:2", "a new save").Has(`{"status":"stored"}`)
}

func TestALongVersionSentAgainNeedsNoNewAlias(t *testing.T) {
	d, long := apitest.New(t, "").Device("a"), "PUT saves/main?version="
	for n := range 64 {
		long += fmt.Sprintf("w%d:1,", n)
	}
	first := d.Do(long+"me:1", "one").Text("current.version")
	d.Do(long+"me:2", "two").Has(`{"status":"stored","current":{"version":%q}}`, strings.Replace(first, "me:1", "me:2", 1))
}

func TestFoldedSavesPushNoneOfThePlayersOwnOut(t *testing.T) {
	s := apitest.New(t, "[saves]\nmax_bytes = 8")
	owner, wiped := s.Device("owner"), s.Device("wiped")
	autosave(owner, "a", 1, 6)
	autosave(wiped, "b", 101, 112)
	wiped.Do("POST recovery", owner.TurnOnRecovery()).Has(`{}`)
	autosave(wiped, "a:6,c", 7, 8)
	wantKept(t, wiped, true, "auto 2", "auto 6", "auto 112")
}

func TestSavesAreCompressedAtRest(t *testing.T) {
	s := apitest.New(t, "")
	content := strings.Repeat(`{"level":1},`, 4<<20/12)
	s.Device("a").Do("PUT saves/main?version=a:1", content).Has(`{"status":"stored"}`)
	s.Restart()
	wantKept(t, s.Device("a"), true, content)
	if file, err := os.Stat(filepath.Join(s.Folder, "savestone.db")); err != nil || file.Size() > 1<<20 {
		t.Errorf("the database is %d bytes, %v", file.Size(), err)
	}
}
