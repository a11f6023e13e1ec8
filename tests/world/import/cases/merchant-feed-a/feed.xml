<?xml version="1.0"?>
<rss xmlns:g="http://base.google.com/ns/1.0" version="2.0">
  <channel>
    <item>
      <g:id>701</g:id>
      <g:title>Oak Tray</g:title>
      <g:price>24.50 USD</g:price>
      <g:product_type>Kitchen</g:product_type>
    </item>
    <item>
      <g:id>702</g:id>
      <g:title>Tin Lantern</g:title>
      <g:price>18.00 USD</g:price>
      <g:product_type>Garden</g:product_type>
    </item>
    <item>
      <g:id>703</g:id>
      <g:title>Wool Throw</g:title>
      <g:price>140.00 USD</g:price>
      <g:product_type>Living</g:product_type>
    </item>
    <item>
      <g:id>704</g:id>
      <g:title>Clay Planter</g:title>
      <g:price>9.25 USD</g:price>
      <g:product_type>Garden</g:product_type>
    </item>
    <item>
      <g:id>705</g:id>
      <g:title>Linen Apron</g:title>
      <g:price>15.75 USD</g:price>
      <g:product_type>Kitchen</g:product_type>
    </item>
  </channel>
</rss>
