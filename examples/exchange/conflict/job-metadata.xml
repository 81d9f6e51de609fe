<?xml version="1.0" encoding="UTF-8"?>
<job>
  <id>42</id>
  <type>Hydrant survey</type>
  <parameters>
    <parameter name="district" value="North"/>
    <parameter name="failureType" value="CONFLICT"/>
  </parameters>
</job>
