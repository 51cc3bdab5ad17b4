package jupyter

import (
	"bytes"
	"reflect"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
)

func TestTheSignatureIsHMACSHA256(t *testing.T) { // test case 2 of RFC 4231
	got := sign("Jefe", [][]byte{[]byte("what do ya want "), []byte("for nothing?")})
	if string(got) != "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyASignedMessageIsRead(t *testing.T) {
	sent := Execute("1 + 1")
	sent.Channel, sent.Route, sent.Buffers = "", [][]byte{[]byte("client")}, [][]byte{{1, 2}}
	frames := fx.Must(sent.encode("key"))
	if got := fx.Must(decode(frames, "key")); !reflect.DeepEqual(got, sent) {
		t.Errorf("sent %v, got %v", sent, got)
	}
	_, err := decode(frames, "another key")
	fx.Fails(t, err, "wrong signature")
	_, err = decode(frames[:4], "key")
	fx.Fails(t, err, "incomplete")
}

func FuzzDecode(f *testing.F) {
	f.Add(bytes.Join(fx.Must(Execute("x").encode("")), []byte("\n")))
	f.Fuzz(func(t *testing.T, text []byte) {
		frames := bytes.Split(text, []byte("\n"))
		if m, err := decode(frames, ""); err == nil && len(fx.Must(m.encode(""))) != len(frames) {
			t.Errorf("%q lost a frame", text)
		}
	})
}
