package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/savestone/savestone/internal/apitest"
	"github.com/savestone/savestone/internal/supporter"
)

func TestRedeemingSupporterKeys(t *testing.T) {
	s := limited(t)
	g, err := s.Games.Game(t.Context(), "g")
	apitest.Must(t, err)
	keys, err := s.Supporters.Make(t.Context(), g.Row, supporter.Grant{Entitlement: "full-game", MaxPlayers: 2}, 2)
	apitest.Must(t, err)
	redeem := func(label, key string) apitest.Reply {
		return s.Device(label).Do("POST me/entitlements", toJSON(object{"key": key}))
	}
	const entitled = `{"entitlements":["full-game"]}`
	redeem("a", keys[0]).Has(entitled)
	redeem("a", strings.NewReplacer("-", " ", "0", "o", "1", "l").Replace(strings.ToLower(keys[0]))).Has(entitled)
	redeem("b", keys[0]).Has(entitled)
	redeem("c", keys[0]).Refused(409, "supporter_key_used_up")
	redeem("c", keys[1][1:]).Refused(422, "supporter_key_mistyped")
	redeem("c", s.Device("").Do("POST phrases").Text("phrase")).Refused(404, "supporter_key_unknown")
	s.Device("c").Do("GET me").Has(`{"player":null,"entitlements":[]}`)
	redeem("a", keys[0]).Has(entitled)

	phrase := s.Device("owner").TurnOnRecovery()
	s.Device("b").Do("POST recovery", phrase).Has(entitled)
	s.Device("wiped").Do("POST recovery", phrase).Has(entitled)
	redeem("wiped", keys[0]).Has(entitled)

	_, err = s.Supporters.Revoke(t.Context(), g.Row, keys[:1])
	apitest.Must(t, err)
	s.Device("wiped").Do("GET me").Has(`{"entitlements":[]}`)
	redeem("a", keys[0]).Refused(403, "supporter_key_revoked")

	s.Apply("other", "")
	elsewhere := s.Device("a")
	elsewhere.Game = "other"
	elsewhere.Do("POST me/entitlements", toJSON(object{"key": keys[1]})).Refused(404, "supporter_key_unknown")
	if n := allowed(func(i int) apitest.Reply { return redeem("guesser", fmt.Sprint(i)) }); n != 20 {
		t.Errorf("%d guesses were allowed", n)
	}
}
