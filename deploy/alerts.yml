groups:
  - name: jianbao
    rules:
      - alert: JianbaoStageDown
        expr: >-
          sum by (stage) (jianbao_ready) == 0
          or absent(jianbao_ready{stage="punctuation"})
          or absent(jianbao_ready{stage="pos"})
          or absent(jianbao_ready{stage="names"})
          or absent(jianbao_ready{stage="summary"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.stage }} has no ready worker; /readyz says why"

      - alert: JianbaoLag
        expr: >-
          sum by (stage) (jianbao_lag_messages)
          > 10 + 60 * sum by (stage) (rate(jianbao_messages_in_total[5m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.stage }} is over a minute behind; add a worker"

      - alert: JianbaoLatency
        expr: >-
          histogram_quantile(0.99,
            sum by (le) (rate(jianbao_latency_seconds_bucket{stage="summary"}[5m]))) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Stories are over 5 s late; find the busiest stage, or check the producers' clocks"

      - alert: JianbaoDeadLetters
        expr: sum by (reason) (increase(jianbao_dead_letters_total[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Records were refused; see jianbao dead-letters --reason {{ $labels.reason }}"

      # A worker finds a gap as it starts, so the first sample of its counter may already be 1.
      - alert: JianbaoGap
        expr: >-
          sum by (stage, reason) (
            (jianbao_gaps_total > 0 unless jianbao_gaps_total offset 1h)
            or increase(jianbao_gaps_total[1h]) > 0)
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.stage }} lost speech ({{ $labels.reason }}); see docs/recovery.md"

      # After six hours, a channel is taken to have gone off air.
      - alert: JianbaoChannelSilent
        expr: >-
          time() - max by (channel) (jianbao_channel_last_heard_timestamp_seconds) > 600 < 21600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }} has said nothing for 10 minutes; check its recognizer"

      - alert: JianbaoModelFailures
        expr: sum by (stage) (increase(jianbao_notices_total{kind="model_failure"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "A model of {{ $labels.stage }} failed, and stories are plainer; see its log"

      # A sink is optional, so only one that ran lately is missed.
      - alert: JianbaoSinkDown
        expr: >-
          max by (stage) (max_over_time(jianbao_ready{stage=~"archive|notify|writer"}[6h]))
          unless max by (stage) (jianbao_ready)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.stage }} has no worker running"

      - alert: JianbaoStreamDown
        expr: max by (channel) (jianbao_stream_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The stream of {{ $labels.channel }} is down; see the log of its feed"

      - alert: JianbaoDeadAir
        expr: max by (channel) (jianbao_stream_silence_seconds) > 600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }} has had no speech in its stream for 10 minutes"

      - alert: JianbaoAudioBacklog
        expr: max by (channel) (jianbao_audio_backlog_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.channel }} is over 5 minutes behind; the recognizer is slow or down"

      - alert: JianbaoAudioSkipped
        expr: sum by (channel) (increase(jianbao_audio_skipped_seconds_total[1h])) > 0
        labels: {severity: critical}
        annotations:
          summary: "Speech of {{ $labels.channel }} was skipped; see the log of its feed"

      # Now and then a cough or a song gives no words. A recognizer that has gone deaf gives none.
      - alert: JianbaoAudioUnheard
        expr: sum by (channel) (increase(jianbao_audio_unheard_seconds_total[10m])) > 30
        labels: {severity: warning}
        annotations:
          summary: "Over 30 s of voice on {{ $labels.channel }} gave no words; check its recognizer"

      - alert: JianbaoNotificationsWaiting
        expr: >-
          max by (address) (jianbao_outbox_messages{state="waiting"}) > 0
          unless sum by (address) (increase(jianbao_notifications_total{outcome="sent"}[5m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.address }} takes no messages; see jianbao notify --failed"

      - alert: JianbaoNotificationsFailed
        expr: max by (address) (jianbao_outbox_messages{state="failed"}) > 0
        labels: {severity: warning}
        annotations:
          summary: "Messages to {{ $labels.address }} were given up; see jianbao notify --failed"

      - alert: JianbaoWriterFailing
        expr: >-
          sum(increase(jianbao_writer_stories_total{outcome=~"rejected|filtered|failed"}[30m]))
          > 5 + sum(increase(jianbao_writer_stories_total{outcome="written"}[30m]))
        labels: {severity: warning}
        annotations:
          summary: "Most of what the model writes is not used; see the log of the writer"
