package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/savestone/savestone/internal/apitest"
)

func TestAWipedDeviceGetsEverythingBackAndNoSecretIsKept(t *testing.T) {
	data := initialised(t)
	p := serve(t, data)
	p.device("rival").Score("arcade", 900)
	old, wiped := p.device("before-the-wipe"), p.device("after-the-wipe")
	old.Score("arcade", 500)
	old.Do("PUT me/name", `{"name":"Marguerite"}`)
	old.Do("PUT saves/main?version=a:7&summary=Chapter+4", "forty hours")
	phrase := old.Do("POST phrases").Text("phrase")
	old.Do("PUT me/phrase", `{"phrase":"`+phrase+`"}`).Has(`{"has_phrase":true}`)

	sloppy := "  " + strings.NewReplacer("-", " – ", "0", "O", "1", "l").Replace(strings.ToLower(phrase)) + `\n`
	wiped.Do("GET saves").Has(`{"saves":[]}`)
	wiped.Do("POST recovery", `{"phrase":"`+phrase[1:]+`"}`).Refused(422, "phrase_mistyped")
	wiped.Do("POST recovery", `{"phrase":"`+phrase).Refused(400, "bad_request")
	wiped.Do("GET "+phrase+"/"+old.Key).Refused(404, "route_unknown")
	wiped.Do("POST recovery/preview", `{"phrase":"`+sloppy+`"}`).Has(`{"name":"Marguerite","saves":[{"current":{"summary":"Chapter 4"}}]}`)
	hash := wiped.Do("POST recovery", `{"phrase":"`+sloppy+`"}`).Text("saves.0.current.hash")
	if got := wiped.Do("GET saves/main/" + hash).Body; string(got) != "forty hours" {
		t.Errorf("the save is %q", got)
	}
	wiped.Do("GET me").Has(`{"name":"Marguerite","has_phrase":true}`)
	wiped.Do("GET ranks").Has(`{"ranks":[{"board":"arcade","score":500,"rank":2,"total":2}]}`)

	p.kill()
	kept := p.log()
	files, _ := filepath.Glob(filepath.Join(data, "*"))
	for _, file := range files {
		content, err := os.ReadFile(file)
		apitest.Must(t, err)
		kept += string(content)
	}
	kept = strings.ToLower(kept)
	if !strings.Contains(kept, "marguerite") || !strings.Contains(kept, "phrase_mistyped") {
		t.Fatal("the search is not reading the data and the log")
	}
	for _, secret := range []string{old.Key, wiped.Key, phrase[1:], strings.ReplaceAll(phrase[1:], "-", ""), sloppy[2:20]} {
		if strings.Contains(kept, strings.ToLower(secret)) {
			t.Errorf("%q is in the data folder or the log", secret)
		}
	}
}
