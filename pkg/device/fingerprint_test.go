package device_test

import (
	"testing"

	"github.com/gomlx/gomlx/core/graph"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

func TestAFingerprintSeesCustomGradients(t *testing.T) {
	withSlope := func(slope float64) string {
		return fx.Must(device.Fingerprint(func(t *device.Trace) []*graph.Node {
			backward := func(_, gradient *graph.Node) *graph.Node { return graph.MulScalar(gradient, slope) }
			return []*graph.Node{graph.IdentityWithCustomGradient(t.Argument(device.Shape(3)), backward)}
		}))
	}
	if first := withSlope(2); first != withSlope(2) || first == withSlope(2.001) {
		t.Error("equal gradients have two fingerprints, or different ones have one")
	}
}
