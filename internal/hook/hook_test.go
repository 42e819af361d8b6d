package hook

import (
	"path/filepath"
	"strings"
	"testing"

	"rigger/internal/transcript"
)

func TestTheHostIsToldFromItsPayload(t *testing.T) {
	t.Setenv("COPILOT_CLI", "")
	t.Setenv("COPILOT_HOME", filepath.FromSlash("/c"))
	events := filepath.FromSlash("/c/session-state/s/events.jsonl")
	for payload, want := range map[string]Call{
		`{"session_id":"s","transcript_path":"/p/s.jsonl","last_assistant_message":"hi","context_window":{"context_window_size":9}}`: {
			Host: transcript.Claude, Transcript: "/p/s.jsonl", Reply: "hi", Window: 9},
		`{"session_id":"s","transcript_path":"/rollout-s.jsonl","source":"compact"}`: {Host: transcript.Codex, Transcript: "/rollout-s.jsonl", Source: "compact"},
		`{"session_id":"s","transcript_path":null,"turn_id":"t"}`:                    {Host: transcript.Codex},
		`{"session_id":"s","transcript_path":"/chats/session-1.jsonl"}`:              {Host: transcript.Gemini, Transcript: "/chats/session-1.jsonl"},
		`{"session_id":"s","hook_event_name":"PreCompress","trigger":"auto"}`:        {Host: transcript.Gemini, Automatic: true},
		`{"sessionId":"s","cwd":"/p"}`:                                               {Host: transcript.Copilot, Transcript: events, Folder: "/p"},
		`{"session_id":"s","source":"new"}`:                                          {Host: transcript.Copilot, Transcript: events, Source: "startup"},
	} {
		want.Session = "s"
		if got, ok := Read(strings.NewReader(payload), nil); !ok || got != want {
			t.Errorf("%s:\ngot  %+v\nwant %+v", payload, got, want)
		}
	}
}

func TestEachHostIsAnsweredInItsOwnForm(t *testing.T) {
	for flag, want := range map[string]string{
		"--host claude":  `{"hookSpecificOutput":{"hookEventName":"UserPromptSubmit","additionalContext":"a \"<b>\""},"systemMessage":"c"}`,
		"--host=gemini":  `{"hookSpecificOutput":{"hookEventName":"BeforeAgent","additionalContext":"a \"<b>\""},"systemMessage":"c"}`,
		"--host copilot": `{"additionalContext":"a \"<b>\"","systemMessage":"c"}`,
	} {
		var out strings.Builder
		call, _ := Read(strings.NewReader(`{"session_id":"s"}`), strings.Fields(flag))
		if err := call.Answer(&out, Prompt, `a "<b>"`, "c"); err != nil || out.String() != want+"\n" {
			t.Errorf("%s: got %s, %v", flag, out.String(), err)
		}
	}
}
