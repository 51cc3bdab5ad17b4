package kernel

import (
	"net/http"
	"net/http/httptest"
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
)

func TestLookingForGoDownloadsNoToolchain(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("the go command asked for %s", r.URL)
		http.NotFound(w, r)
	}))
	defer proxy.Close()
	t.Setenv("GOPROXY", proxy.URL)
	t.Setenv("GOTOOLCHAIN", "go1.99.0")
	_, err := GoVersion(t.Context())
	fx.Fails(t, err, "go1.99.0")
}
