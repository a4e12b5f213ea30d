package cli

import (
	"crypto/md5"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/savestone/savestone/internal/apitest"
)

func keysCommand(s *apitest.Server, words ...string) []string {
	return append(append(args("keys"), words...), "--data", s.Folder, "--game", "g")
}

func redeem(d *apitest.Device, key string) apitest.Reply {
	return d.Do("POST me/entitlements", fmt.Sprintf(`{"key":%q}`, key))
}

func TestKeysAreMadeOnePerLineAndStoredAsHashes(t *testing.T) {
	s := apitest.New(t, "")
	keys := strings.Split(run(t, succeeded, keysCommand(s, "make", "--entitlement", "full-game", "--count", "3")), "\n")
	if len(keys) != 4 || keys[3] != "" {
		t.Fatalf("got %q", keys)
	}
	for _, key := range keys[:3] {
		redeem(s.Device(key), key).Has(`{"entitlements":["full-game"]}`)
	}
	run(t, failed, keysCommand(s, "revoke", keys[0], "nonsense"), "nothing was revoked, because of key 2")
	s.Device(keys[0]).Do("GET me").Has(`{"entitlements":["full-game"]}`)
	run(t, succeeded, keysCommand(s, "revoke", keys[0]), "1 players")
	s.Device(keys[0]).Do("GET me").Has(`{"entitlements":[]}`)
	run(t, failed, keysCommand(s, "make", "--entitlement", "full game", "--count", "1"), "such as full-game")

	s.Restart()
	file, err := os.ReadFile(filepath.Join(s.Folder, "savestone.db"))
	if stored := string(file); err != nil || !strings.Contains(stored, "full-game") || strings.Contains(stored, keys[1]) || strings.Contains(stored, strings.ReplaceAll(keys[1], "-", "")) {
		t.Errorf("a key is in the database, or: %v", err)
	}
}

func TestImportingKeys(t *testing.T) {
	s := apitest.New(t, "")
	importing := func(text string) []string {
		return keysCommand(s, "import", "--entitlement", "fan", "--max-players", "1", write(t, "keys.csv", text))
	}
	const entitled = `{"entitlements":["fan"]}`
	run(t, succeeded, importing("\ufeffSUP-1001-AB\r\n\r\nSUP-1002-AB\r\n"), "2 new keys")
	redeem(s.Device("a"), "sup looi ab").Has(entitled)

	s.Device("known").Do("PUT me/name", `{"name":"Known"}`)
	hashed := fmt.Sprintf("Hash;redeemed_by\n%X;old-id-7\n%x;%s\n%x;\n", sha256.Sum256([]byte("USED-0001")), md5.Sum([]byte("x")),
		s.Device("known").Do("GET me").Text("player"), sha256.Sum256([]byte("AB10-CD01-EF11")))
	run(t, succeeded, importing(hashed), "3 new keys and 2 new redemptions", "1 ids in redeemed_by")
	run(t, succeeded, importing(hashed), "0 new keys and 0 new redemptions")
	returning := s.Device("")
	returning.Key = "old-id-7"
	returning.Do("GET me").Has(entitled)
	s.Device("known").Do("GET me").Has(entitled)
	redeem(s.Device("b"), "used 0001").Refused(409, "supporter_key_used_up")
	redeem(s.Device("b"), " ablocdolefll ").Has(entitled)

	run(t, succeeded, importing("AB10-CD01-EF11"), "0 new keys")
	run(t, succeeded, importing(fmt.Sprintf("hash,redeemed_by\n%x,old-id-8", md5.Sum([]byte("SUP-1002-AB")))), "1 new keys")
	run(t, succeeded, keysCommand(s, "revoke", "SUP-1002-AB"), "1 players")
	returning.Key = "old-id-8"
	returning.Do("GET me").Has(`{"entitlements":[]}`)

	for text, cause := range map[string]string{
		"":                                "has no keys",
		"Licence keys\nSUP-1003-AB":       "line 1: this does not look like a key",
		"Keycodes\nSUP-1003-AB":           "line 1: this does not look like a key",
		"SUP-1003-AB,someone":             "line 1: cell 2 is under no column",
		strings.Repeat("ab", 32):          "a key or the hash of one",
		"hash\n$2b$10$salted":             "line 2: the hash is not",
		"key\nSUP-1003\x00":               "line 2: the key has a control",
		"key,revoked\nSUP-1003-AB,true":   "imported as valid",
		"key\n123":                        "line 2: a key has 6",
		"key,player_id\nSUP-1003-AB,7":    "name it redeemed_by",
		"key,redeemed_by\nSUP-1003,a@b.c": "line 2: redeemed_by must be",
	} {
		run(t, failed, importing(text), cause)
	}
	redeem(s.Device("c"), "SUP-1003-AB").Refused(422, "supporter_key_mistyped")
}
