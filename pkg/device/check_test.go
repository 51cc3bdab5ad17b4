package device_test

import (
	"testing"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
	"github.com/gnnprobe/gnnprobe/pkg/device"
)

func TestAWorkingBackendPassesItsCheck(t *testing.T) {
	if err := fx.Must(device.Open("")).Check(); err != nil {
		t.Error(err)
	}
}
