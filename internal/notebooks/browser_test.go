package notebooks_test

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	fx "github.com/gnnprobe/gnnprobe/internal/fixtures"
)

// openBrowser starts Chromium, in which no host name resolves.
func openBrowser(t *testing.T, tab ...chromedp.ContextOption) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.WindowSize(1280, 1024),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(stop)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(closeBrowser)
	ctx, closeTab := chromedp.NewContext(ctx, tab...)
	t.Cleanup(closeTab)
	return ctx
}

const tablesWithoutCaptions = `document.querySelectorAll(".jp-OutputArea table:not(:has(caption))").length`

// inspect checks that a report has its figures and some texts, and loads nothing else.
func inspect(t *testing.T, page string, figures int, texts ...string) {
	var requests sync.Map
	ctx := openBrowser(t, chromedp.WithListener(func(event any) {
		if sent, is := event.(*network.EventRequestWillBeSent); is && !strings.HasPrefix(sent.Request.URL, "data:") {
			requests.Store(sent.Request.URL, true)
		}
	}))

	fx.Must(0, chromedp.Do(ctx, chromedp.Navigate("file://"+page)))
	widths := fx.Must(chromedp.Run(ctx, chromedp.Evaluate[[]int](`[...document.images].map(image => image.naturalWidth)`)))
	if len(widths) != figures || slices.Contains(widths, 0) {
		t.Errorf("the images have widths %v, want %d that are whole", widths, figures)
	}
	shown := fx.Must(chromedp.Run(ctx, chromedp.Evaluate[string](`document.body.innerText`)))
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			t.Errorf("the page lacks %q", text)
		}
	}
	if bare := fx.Must(chromedp.Run(ctx, chromedp.Evaluate[int](tablesWithoutCaptions))); bare > 0 {
		t.Errorf("%d tables have no caption", bare)
	}
	if strings.Contains(shown, "This place is kept") {
		t.Error("a reserved place was never filled")
	}
	if tex := regexp.MustCompile(`\$|\\[a-z]+\{`).FindString(shown); tex != "" {
		t.Errorf("the page shows TeX that is not typeset: %s", tex)
	}
	if _, seen := requests.LoadAndDelete("file://" + page); !seen {
		t.Error("the request for the page itself went unseen")
	}
	for url := range requests.Range {
		t.Errorf("the page asked for %s", url)
	}
}
