package player

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/savestone/savestone/internal/fault"
	"github.com/savestone/savestone/internal/game"
	"github.com/savestone/savestone/internal/watch"
)

const (
	minKeyLength = 32
	maxKeyLength = 128
)

// KeyHash is all that is ever kept of a device's key.
type KeyHash [sha256.Size]byte

// Key is a device's credential.
type Key struct {
	Hash KeyHash
	// short keys can be guessed, so they never make a player.
	short bool
}

// Caller is who is asking.
type Caller struct {
	Game *game.Game
	// Key is nil where none was sent.
	Key *Key
	// Admit, if set, may refuse to let a new key be stored.
	Admit func() error
}

// ParseKey checks the form of a key and hashes it.
func ParseKey(text string) (*Key, error) {
	if text == "" || len(text) > maxKeyLength || strings.ContainsFunc(text, isNotURLSafe) {
		return nil, errKeyInvalid()
	}
	return &Key{Hash: sha256.Sum256([]byte("savestone key 1\n" + text)), short: len(text) < minKeyLength}, nil
}

func isNotURLSafe(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("-_.~", r)
}

func errKeyInvalid() error {
	return fault.New(fault.KeyInvalid, "a device key is %d to %d random letters, digits, - _ . and ~; a random UUID will do", minKeyLength, maxKeyLength)
}

// DeviceID names a key to its own player.
func (h KeyHash) DeviceID() string { return hex.EncodeToString(h[:8]) }

// Topic is woken when the key gains, changes or loses its player.
func (h KeyHash) Topic() watch.Topic {
	return watch.Topic{Kind: "key", ID: int64(binary.BigEndian.Uint64(h[:]))}
}
