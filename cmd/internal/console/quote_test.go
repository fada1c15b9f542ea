package console

import (
	"os/exec"
	"testing"
)

func TestQuoteSurvivesAShell(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	for _, text := range []string{"", "plain/path", "a b", `it's "so"`, "$(echo x) `echo y` $HOME", "a\nb", `back\slash`, "*", "~", "#a;b"} {
		if got, err := exec.CommandContext(t.Context(), "sh", "-c", "printf %s "+Quote(text)).Output(); err != nil || string(got) != text {
			t.Errorf("%q came back as %q, %v", text, got, err)
		}
	}
}
