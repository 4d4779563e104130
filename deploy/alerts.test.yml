# promtool test rules deploy/alerts.test.yml
rule_files: [alerts.yml]

tests:
  - name: a stage is down when its last worker is unready or gone
    interval: 1m
    input_series:
      - {series: 'jianbao_ready{stage="punctuation", instance="a"}', values: 1x10}
      - {series: 'jianbao_ready{stage="punctuation", instance="b"}', values: 0x10}
      - {series: 'jianbao_ready{stage="pos"}', values: 1 0 1x8}
      - {series: 'jianbao_ready{stage="names"}', values: 1x4 0x5}
      - {series: 'jianbao_ready{stage="summary"}', values: 1x4 stale}
    alert_rule_test:
      - {alertname: JianbaoStageDown, eval_time: 4m}
      - alertname: JianbaoStageDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {stage: names, severity: critical}
            exp_annotations: {summary: names has no ready worker; /readyz says why}
          - exp_labels: {stage: summary, severity: critical}
            exp_annotations: {summary: summary has no ready worker; /readyz says why}

  - name: the same lag is much for a slow stage, and little for a quick one
    interval: 1m
    input_series:
      - {series: 'jianbao_lag_messages{stage="pos", partition="0"}', values: 500x10}
      - {series: 'jianbao_messages_in_total{stage="pos"}', values: 0+6000x10}
      - {series: 'jianbao_lag_messages{stage="summary", partition="0"}', values: 500x10}
      - {series: 'jianbao_messages_in_total{stage="summary"}', values: 0+60x10}
    alert_rule_test:
      - {alertname: JianbaoLag, eval_time: 4m}
      - alertname: JianbaoLag
        eval_time: 10m
        exp_alerts:
          - exp_labels: {stage: summary, severity: warning}
            exp_annotations: {summary: summary is over a minute behind; add a worker}

  - name: stories are quick for 15 minutes, and then late
    interval: 1m
    input_series:
      - {series: 'jianbao_latency_seconds_bucket{stage="summary", le="2"}', values: 0+60x15 900x14}
      - {series: 'jianbao_latency_seconds_bucket{stage="summary", le="30"}', values: 0+60x30}
      - {series: 'jianbao_latency_seconds_bucket{stage="summary", le="+Inf"}', values: 0+60x30}
    alert_rule_test:
      - {alertname: JianbaoLatency, eval_time: 20m}
      - alertname: JianbaoLatency
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: "Stories are over 5 s late; find the busiest stage, or check the producers' clocks"

  - name: one dead letter is enough, for a while
    interval: 1m
    input_series:
      - {series: 'jianbao_dead_letters_total{stage="punctuation", reason="invalid"}', values: 0x4 1x20}
    alert_rule_test:
      - {alertname: JianbaoDeadLetters, eval_time: 4m}
      - alertname: JianbaoDeadLetters
        eval_time: 6m
        exp_alerts:
          - exp_labels: {reason: invalid, severity: warning}
            exp_annotations: {summary: Records were refused; see jianbao dead-letters --reason invalid}
      - {alertname: JianbaoDeadLetters, eval_time: 20m}

  - name: a gap is seen for an hour, even where it came before the first scrape
    interval: 1m
    input_series:
      - {series: 'jianbao_gaps_total{stage="punctuation", reason="retention"}', values: _x100 1x100}
      - {series: 'jianbao_gaps_total{stage="summary", reason="checkpoint"}', values: 0x99 1x100}
      - {series: 'jianbao_gaps_total{stage="pos", reason="retention"}', values: 0x200}
    alert_rule_test:
      - {alertname: JianbaoGap, eval_time: 99m}
      - alertname: JianbaoGap
        eval_time: 102m
        exp_alerts:
          - exp_labels: {stage: punctuation, reason: retention, severity: critical}
            exp_annotations: {summary: punctuation lost speech (retention); see docs/recovery.md}
          - exp_labels: {stage: summary, reason: checkpoint, severity: critical}
            exp_annotations: {summary: summary lost speech (checkpoint); see docs/recovery.md}
      - {alertname: JianbaoGap, eval_time: 170m}

  - name: a channel that moved to another worker is not silent
    interval: 1m
    input_series:
      - {series: 'jianbao_channel_last_heard_timestamp_seconds{channel="moved", instance="a"}', values: 0x400}
      - {series: 'jianbao_channel_last_heard_timestamp_seconds{channel="moved", instance="b"}', values: 0+60x400}
      - {series: 'jianbao_channel_last_heard_timestamp_seconds{channel="quiet", instance="a"}', values: 0x400}
    alert_rule_test:
      - {alertname: JianbaoChannelSilent, eval_time: 9m}
      - alertname: JianbaoChannelSilent
        eval_time: 11m
        exp_alerts:
          - exp_labels: {channel: quiet, severity: warning}
            exp_annotations: {summary: quiet has said nothing for 10 minutes; check its recognizer}
      - {alertname: JianbaoChannelSilent, eval_time: 390m}

  - name: only a model's failure is one
    interval: 1m
    input_series:
      - {series: 'jianbao_notices_total{stage="punctuation", kind="partial"}', values: 0+9x9}
      - {series: 'jianbao_notices_total{stage="names", kind="model_failure"}', values: 0x4 1x4}
    alert_rule_test:
      - {alertname: JianbaoModelFailures, eval_time: 4m}
      - alertname: JianbaoModelFailures
        eval_time: 6m
        exp_alerts:
          - exp_labels: {stage: names, severity: warning}
            exp_annotations: {summary: "A model of names failed, and stories are plainer; see its log"}

  - name: JianbaoSinkDown
    interval: 1m
    input_series:
      - {series: 'jianbao_ready{stage="notify"}', values: 1x4 stale}
      - {series: 'jianbao_ready{stage="archive"}', values: 1x20}
    alert_rule_test:
      - {alertname: JianbaoSinkDown, eval_time: 4m}
      - alertname: JianbaoSinkDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {stage: notify, severity: critical}
            exp_annotations: {summary: "notify has no worker running"}

  - name: JianbaoStreamDown
    interval: 1m
    input_series:
      - {series: 'jianbao_stream_up{channel="news"}', values: 1x4 0x9}
    alert_rule_test:
      - {alertname: JianbaoStreamDown, eval_time: 6m}
      - alertname: JianbaoStreamDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {channel: news, severity: critical}
            exp_annotations: {summary: "The stream of news is down; see the log of its feed"}

  - name: JianbaoDeadAir
    interval: 1m
    input_series:
      - {series: 'jianbao_stream_silence_seconds{channel="news"}', values: 0+60x20}
    alert_rule_test:
      - {alertname: JianbaoDeadAir, eval_time: 9m}
      - alertname: JianbaoDeadAir
        eval_time: 11m
        exp_alerts:
          - exp_labels: {channel: news, severity: warning}
            exp_annotations: {summary: "news has had no speech in its stream for 10 minutes"}

  - name: JianbaoAudioBacklog
    interval: 1m
    input_series:
      - {series: 'jianbao_audio_backlog_seconds{channel="news"}', values: 0+60x20}
    alert_rule_test:
      - {alertname: JianbaoAudioBacklog, eval_time: 9m}
      - alertname: JianbaoAudioBacklog
        eval_time: 12m
        exp_alerts:
          - exp_labels: {channel: news, severity: warning}
            exp_annotations: {summary: "news is over 5 minutes behind; the recognizer is slow or down"}

  - name: JianbaoAudioSkipped
    interval: 1m
    input_series:
      - {series: 'jianbao_audio_skipped_seconds_total{channel="news"}', values: 0x4 30x9}
    alert_rule_test:
      - {alertname: JianbaoAudioSkipped, eval_time: 4m}
      - alertname: JianbaoAudioSkipped
        eval_time: 6m
        exp_alerts:
          - exp_labels: {channel: news, severity: critical}
            exp_annotations: {summary: "Speech of news was skipped; see the log of its feed"}

  - name: JianbaoAudioUnheard
    interval: 1m
    input_series:
      - {series: 'jianbao_audio_unheard_seconds_total{channel="news"}', values: 0x4 20+20x9}
      - {series: 'jianbao_audio_unheard_seconds_total{channel="talk"}', values: 0+1x14}
    alert_rule_test:
      - {alertname: JianbaoAudioUnheard, eval_time: 4m}
      - alertname: JianbaoAudioUnheard
        eval_time: 12m
        exp_alerts:
          - exp_labels: {channel: news, severity: warning}
            exp_annotations: {summary: "Over 30 s of voice on news gave no words; check its recognizer"}

  - name: JianbaoNotificationsWaiting
    interval: 1m
    input_series:
      - {series: 'jianbao_outbox_messages{address="dead", state="waiting"}', values: 1x20}
      - {series: 'jianbao_outbox_messages{address="busy", state="waiting"}', values: 9x20}
      - {series: 'jianbao_notifications_total{address="busy", outcome="sent"}', values: 0+5x20}
    alert_rule_test:
      - {alertname: JianbaoNotificationsWaiting, eval_time: 4m}
      - alertname: JianbaoNotificationsWaiting
        eval_time: 8m
        exp_alerts:
          - exp_labels: {address: dead, severity: critical}
            exp_annotations: {summary: "dead takes no messages; see jianbao notify --failed"}

  - name: JianbaoNotificationsFailed
    interval: 1m
    input_series:
      - {series: 'jianbao_outbox_messages{address="dead", state="failed"}', values: 0x4 1x9}
    alert_rule_test:
      - {alertname: JianbaoNotificationsFailed, eval_time: 4m}
      - alertname: JianbaoNotificationsFailed
        eval_time: 6m
        exp_alerts:
          - exp_labels: {address: dead, severity: warning}
            exp_annotations: {summary: "Messages to dead were given up; see jianbao notify --failed"}

  - name: JianbaoWriterFailing
    interval: 1m
    input_series:
      - {series: 'jianbao_writer_stories_total{outcome="rejected"}', values: 0+3x20}
      - {series: 'jianbao_writer_stories_total{outcome="written"}', values: 0+1x20}
    alert_rule_test:
      - {alertname: JianbaoWriterFailing, eval_time: 1m}
      - alertname: JianbaoWriterFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Most of what the model writes is not used; see the log of the writer"}
