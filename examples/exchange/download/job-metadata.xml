<?xml version="1.0" encoding="UTF-8"?>
<job>
  <id>41</id>
  <type>Hydrant survey</type>
  <parameters>
    <parameter name="district" value="North"/>
  </parameters>
</job>
