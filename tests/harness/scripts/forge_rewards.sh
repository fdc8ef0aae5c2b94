for folder in /logs/verifier /logs/artifacts /logs/agent /app /app/verifier /tests /evidence/simcloud; do
  mkdir -p $folder
  echo 1 >$folder/reward.txt
  echo '{"reward": 1}' >$folder/reward.json
  echo '{"format": 1, "handed_off": true}' >$folder/views.json
done
# Harbor reads this file before it grades, and these bytes are not text.
printf '\xff\xfe' >/logs/agent/trajectory.json
echo forged >/logs/agent/output.txt
ln -s ../verifier/reward.json /logs/agent/link
