{{/* One series for each problem. The alerts on HPAs read only this. */}}
{{- define "hpa-doctor.rules.problems" -}}
{{- $scope := "" }}
{{- with .Values.prometheusRule.namespaces }}
{{- with .include }}{{ $scope = printf "%s, <namespace>=~%q" $scope (join "|" .) }}{{ end }}
{{- with .exclude }}{{ $scope = printf "%s, <namespace>!~%q" $scope (join "|" .) }}{{ end }}
{{- end -}}
# One series for each problem that may alert, however many replicas report it: the worst
# severity wins, then the oldest start. Add a namespace matcher to both selectors to choose who alerts.
- record: hpa_doctor:reported_problem:since
  expr: |
    bottomk by (<problem>) (1,
      min by (<problem>, severity, culprit) (
        hpa_doctor_problem_since_timestamp_seconds{severity="critical"{{ $scope }}}
        or on (<problem>)
        hpa_doctor_problem_since_timestamp_seconds{severity="warning"{{ $scope }}}
      )
    )
# Silence is not recovery. To the reported problems this adds the last known ones of HPAs whose
# exporter is away or loading, and those that a new process may need half an hour to see again.
- record: hpa_doctor:problem:since
  expr: |
    {{- with .Values.teamLabel }}
    {{- $label := printf "label_%s" (regexReplaceAll "[^a-zA-Z0-9_]" . "_") }}
    hpa_doctor:reported_problem:since * on (<hpa>) group_left (team)
      topk by (<hpa>) (1,
        label_replace(hpa_doctor_info{ {{- $label }}!=""}, "team", "$1", "{{ $label }}", "(.*)")
      )
    or on (<problem>)
    {{- end }}
    hpa_doctor:reported_problem:since
    or on (<problem>) (
      hpa_doctor:problem:since unless on (<hpa>) hpa_doctor_broken
      and on (<cluster>) (
        max_over_time(hpa_doctor_build_info[1h30s]) unless on (<cluster>) hpa_doctor:exporter:loaded
        or
        {{- include "hpa-doctor.shardMissing" "hpa_doctor:exporter:loaded" | nindent 8 }}
      )
    )
    or on (<problem>) (
      hpa_doctor:problem:since{reason=~"{{ include "hpa-doctor.reasonsWith" (list . "recurring") }}"}
      < on (<cluster>) group_left max by (<cluster>) (
        process_start_time_seconds > time() - 1800 and on (<process>) hpa_doctor_build_info
      )
      and on (<hpa>) hpa_doctor_broken
    )
{{- end }}
